package dev.paddock.cli.kube;

import dev.paddock.cli.kube.Kubeconfig.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Optional;

/** What proves the user's identity, until {@code expiresAt}. */
record Credentials(Optional<String> token, Optional<Tls.Identity> identity, Instant expiresAt) {
    /** Kubernetes replaces a pod's token file long before the token in it ends. */
    private static final int TOKEN_FILE_SECONDS = 60;

    static Credentials of(Kubeconfig config) throws IOException {
        Section user = config.user();
        Optional<byte[]> certificate = user.bytes("client-certificate");
        Optional<Tls.Identity> identity = certificate.isEmpty()
                ? Optional.empty()
                : Optional.of(new Tls.Identity(
                        certificate.get(), user.bytes("client-key").orElse(new byte[0])));
        Optional<String> tokenFile = user.text("tokenFile");
        if (tokenFile.isPresent()) {
            return new Credentials(
                    Optional.of(Files.readString(user.resolve(tokenFile.get())).strip()),
                    identity,
                    Instant.now().plusSeconds(TOKEN_FILE_SECONDS));
        }
        Optional<String> token = user.text("token")
                .or(() -> user.child("auth-provider").child("config").text("id-token"))
                .map(String::strip);
        return token.isEmpty() && identity.isEmpty() && user.fields().hasNonNull("exec")
                ? ExecPlugin.run(config)
                : new Credentials(token, identity, Instant.MAX);
    }

    @Override
    public String toString() {
        return "credentials";
    }
}
