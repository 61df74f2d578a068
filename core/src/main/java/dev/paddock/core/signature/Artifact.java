package dev.paddock.core.signature;

import dev.paddock.core.Digest;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.util.Optional;
import java.util.function.Function;

/** What was signed. Only its digest is ever needed, so a file of any size is streamed. */
public final class Artifact {
    private final Function<Hash, Optional<byte[]>> digests;

    private Artifact(Function<Hash, Optional<byte[]>> digests) {
        this.digests = digests;
    }

    public static Artifact of(byte[] bytes) {
        return new Artifact(hash -> Optional.of(hash.of(bytes)));
    }

    public static Artifact of(Digest digest) {
        return new Artifact(hash -> hash == Hash.SHA2_256 ? Optional.of(digest.bytes()) : Optional.empty());
    }

    public static Artifact of(Path file) {
        return new Artifact(hash -> {
            try (var in = new DigestInputStream(Files.newInputStream(file), hash.hasher())) {
                in.transferTo(OutputStream.nullOutputStream());
                return Optional.of(in.getMessageDigest().digest());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** Empty where the artifact is known only by a digest of another kind. */
    Optional<byte[]> digest(Hash hash) {
        return digests.apply(hash);
    }
}
