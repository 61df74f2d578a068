package dev.paddock.image;

import dev.paddock.core.Digest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;

/** Looks through all that an image will carry for {@link Secrets}. */
record SecretSearch(Packages packages, List<Digest> notSecret, Cache cache) {
    private static final int MAX_LISTED = 10;

    void requireNone(Map<Path, Node> needed, Optional<BaseImage> base) throws IOException {
        var findings = new TreeSet<String>();
        for (var node : needed.entrySet()) {
            // What the cache holds was compiled from sources that are judged here.
            if (node.getValue() instanceof Node.File file && !file.content().startsWith(cache.folder())) {
                search(node.getKey(), file, findings);
            }
        }
        for (var file : base.map(image -> image.files().everyFile()).orElse(List.of())) {
            if (!file.getValue().equals(needed.get(file.getKey()))) {
                search(file.getKey(), file.getValue(), findings);
            }
        }
        if (!findings.isEmpty()) {
            throw Problem.of(
                    "a runner image must hold no secret, but %s%s. Remove or exclude each such file; if one is"
                            + " harmless, list its hash under notSecret in the profile",
                    String.join("; ", findings.stream().limit(MAX_LISTED).toList()),
                    findings.size() > MAX_LISTED ? "; and " + (findings.size() - MAX_LISTED) + " more" : "");
        }
    }

    private void search(Path path, Node.File file, SortedSet<String> findings) throws IOException {
        // Distributions' crypto libraries carry published keys for their self-tests.
        if (packages.owner(path).isPresent() && Elf.isElf(file.content())) {
            return;
        }
        Optional<String> kind = Secrets.in(path, file.content());
        if (kind.isPresent() && !notSecret.contains(file.hash())) {
            findings.add("%s seems to hold %s (%s)".formatted(path, kind.get(), file.hash()));
        }
    }
}
