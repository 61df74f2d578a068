package dev.paddock.image;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.google.cloud.tools.jib.api.Credential;
import com.google.cloud.tools.jib.api.DescriptorDigest;
import com.google.cloud.tools.jib.api.ImageReference;
import com.google.cloud.tools.jib.api.InvalidImageReferenceException;
import com.google.cloud.tools.jib.api.LogEvent;
import com.google.cloud.tools.jib.api.RegistryAuthenticationFailedException;
import com.google.cloud.tools.jib.api.RegistryException;
import com.google.cloud.tools.jib.api.RegistryUnauthorizedException;
import com.google.cloud.tools.jib.blob.Blobs;
import com.google.cloud.tools.jib.event.EventHandlers;
import com.google.cloud.tools.jib.image.json.ManifestTemplate;
import com.google.cloud.tools.jib.registry.RegistryClient;
import com.google.cloud.tools.jib.registry.credentials.DockerConfigCredentialRetriever;
import com.google.common.base.Throwables;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** One repository of a registry, to pull from or to push to, through Jib's client. */
final class Repository implements AutoCloseable {
    private final String text;
    private final ImageReference reference;
    private final Registries registries;
    private final RegistryTransport transport;
    private final List<String> helperWarnings = new ArrayList<>();
    private @Nullable RegistryClient forPulls;

    record Manifest(JsonNode tree, Digest digest) {}

    private interface Exchange<T> {
        T run() throws IOException, RegistryException, DigestException;
    }

    /** Jib's own manifest types would be written with other bytes than those that were hashed. */
    private record ExactManifest(@JsonValue JsonNode tree) implements ManifestTemplate {
        @Override
        public int getSchemaVersion() {
            return 2;
        }

        @Override
        public String getManifestMediaType() {
            return tree.path("mediaType").asText();
        }
    }

    Repository(String text, Registries registries) {
        try {
            this.reference = ImageReference.parse(text);
        } catch (InvalidImageReferenceException _) {
            throw Problem.of(
                    "%s is not an image reference, such as registry.example.com/team/runner:1", Text.quoted(text));
        }
        this.text = text;
        this.registries = registries;
        this.transport = new RegistryTransport(reference.getRegistry(), registries.allowInsecure());
    }

    /** A repository to push to. */
    static Repository target(String text, Registries registries) {
        var repository = new Repository(text, registries);
        if (repository.isPinned()) {
            throw Problem.of("%s has a digest, which only the build can tell; name a repository or a tag", text);
        }
        return repository;
    }

    boolean isPinned() {
        return reference.getDigest().isPresent();
    }

    /** The digest, or else the tag. */
    String qualifier() {
        return reference.getQualifier();
    }

    /** The repository as the user wrote it, at this digest. */
    String at(Digest digest) {
        return text.replaceFirst("(:[^:/@]+)?(@.*)?$", "") + "@" + digest;
    }

    Manifest manifest(String qualifier) {
        return exchange(() -> {
            var pulled = forPulls().pullManifest(qualifier);
            Digest digest = new Digest(pulled.getDigest().getHash());
            if (qualifier.contains(":") && !qualifier.equals(digest.toString())) {
                throw Problem.of("%s answered with another manifest than %s", text, qualifier);
            }
            return new Manifest(Json.MAPPER.valueToTree(pulled.getManifest()), digest);
        });
    }

    /** Jib checks the content against the descriptor's digest. */
    Blob pull(JsonNode descriptor, Scratch scratch) {
        Digest digest = digest(descriptor.path("digest").asText());
        return exchange(() -> {
            Path file = scratch.newPath();
            try (var out = Files.newOutputStream(file)) {
                forPulls()
                        .pullBlob(DescriptorDigest.fromHash(digest.hex()), _ -> {}, _ -> {})
                        .writeTo(out);
            }
            return new Blob(file, digest, Files.size(file));
        });
    }

    /** Answers with {@code REPOSITORY@sha256:…}. */
    String push(Image image) {
        return exchange(() -> {
            RegistryClient client = logIn(true);
            for (Blob blob : image.blobs()) {
                var digest = DescriptorDigest.fromHash(blob.digest().hex());
                if (client.checkBlob(digest).isEmpty()) {
                    client.pushBlob(digest, Blobs.from(blob.file()), null, _ -> {});
                }
            }
            var manifest = new ExactManifest(
                    Json.MAPPER.readTree(image.manifest().file().toFile()));
            return at(new Digest(client.pushManifest(manifest, qualifier()).getHash()));
        });
    }

    Digest digest(String stated) {
        try {
            return Digest.parse(stated);
        } catch (IllegalArgumentException e) {
            throw Problem.of("%s has the digest %s, but %s", text, Text.quoted(stated), e.getMessage());
        }
    }

    @Override
    public void close() throws IOException {
        transport.shutDown();
    }

    @Override
    public String toString() {
        return text;
    }

    private RegistryClient forPulls() throws IOException, RegistryException {
        if (forPulls == null) {
            forPulls = logIn(false);
        }
        return forPulls;
    }

    private RegistryClient logIn(boolean push) throws IOException, RegistryException {
        Optional<Credential> credential = credential();
        var factory = RegistryClient.factory(
                        EventHandlers.NONE, reference.getRegistry(), reference.getRepository(), transport)
                .setUserAgent("paddock");
        credential.ifPresent(factory::setCredential);
        RegistryClient client = factory.newRegistryClient();
        boolean bearer = push ? client.doPushBearerAuth() : client.doPullBearerAuth();
        if (!bearer && credential.isPresent() && !credential.get().isOAuth2RefreshToken()) {
            client.configureBasicAuth();
        }
        return client;
    }

    private Optional<Credential> credential() {
        try {
            return DockerConfigCredentialRetriever.create(reference.getRegistry(), registries.dockerConfig())
                    .retrieve(event -> {
                        if (event.getLevel() == LogEvent.Level.WARN) {
                            helperWarnings.add(event.getMessage());
                        }
                    });
        } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException _) {
            // A parser's message would quote the file, passwords and all.
            throw Problem.of("%s can't be read as Docker's configuration; log in anew", registries.dockerConfig());
        }
    }

    private <T> T exchange(Exchange<T> exchange) {
        try {
            return exchange.run();
        } catch (RegistryUnauthorizedException | RegistryAuthenticationFailedException _) {
            throw Problem.of(
                    "%s refused access to %s; log in, so that %s has credentials that allow it%s",
                    reference.getRegistry(),
                    reference.getRepository(),
                    registries.dockerConfig(),
                    helperWarnings.isEmpty() ? "" : " (" + helperWarnings.getFirst() + ")");
        } catch (IOException | RegistryException | DigestException e) {
            if (Throwables.getCausalChain(e).stream().anyMatch(SSLException.class::isInstance)) {
                throw Problem.of(
                        "%s has no HTTPS that can be trusted (%s); add its CA to Java's trust store, or pass"
                                + " --insecure-registry",
                        reference.getRegistry(), Throwables.getRootCause(e).getMessage());
            }
            throw Problem.of(
                    "%s: %s",
                    text, Text.shortened(String.valueOf(e.getMessage()).replace('\n', ' '), 500));
        }
    }
}
