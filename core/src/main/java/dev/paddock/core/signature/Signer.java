package dev.paddock.core.signature;

import org.jspecify.annotations.Nullable;

/** Someone whose signature an Org accepts, as the Org describes them. Nothing here has been checked yet. */
public sealed interface Signer {
    String name();

    /** The holder of an ECDSA or RSA key, whose public half is given as PEM. */
    record Key(String name, String publicKey) implements Signer {}

    /**
     * An OpenID Connect identity, certified by a Sigstore instance.
     *
     * @param subjectRegExp RE2, matched against the whole subject; given in place of {@code subject}
     * @param trustedRoot the instance's {@code trusted_root.json}
     */
    record Keyless(
            String name,
            String issuer,
            @Nullable String subject,
            @Nullable String subjectRegExp,
            String trustedRoot) implements Signer {}
}
