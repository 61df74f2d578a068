package dev.paddock.core.signature;

/** The outcome of verifying a signature. */
public sealed interface Verdict {
    /** {@code signer} is the name of the signer whose key or identity made the signature. */
    record Verified(String signer) implements Verdict {}

    /** {@code why} is one line. */
    record Refused(String why) implements Verdict {}
}
