package dev.paddock.image;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeSet;

/** The CycloneDX list of what an image holds. It has no time and no serial number, which would change the digest. */
final class Sbom {
    private Sbom() {}

    /** Lists every package, and by its hash every program, library and file that no package accounts for. */
    static byte[] of(
            String name, String buildId, NavigableMap<Path, Node> nodes, Packages packages, Optional<Digest> base)
            throws IOException {
        ObjectNode sbom = Json.object()
                .put("bomFormat", "CycloneDX")
                .put("specVersion", "1.6")
                .put("version", 1);
        sbom.putObject("metadata")
                .putObject("component")
                .put("type", "container")
                .put("name", name)
                .put("version", buildId);
        ArrayNode components = sbom.putArray("components");
        var included = new TreeSet<>(Comparator.comparing(Packages.Release::purl));
        base.ifPresent(digest -> {
            addHashed(components, "container", "base", digest);
            included.addAll(packages.installed());
        });
        for (var node : nodes.entrySet()) {
            Path path = node.getKey();
            if (node.getValue() instanceof Node.File file && !Tree.parent(path).endsWith("__pycache__")) {
                packages.owner(path).ifPresent(included::add);
                packages.describedBy(path).ifPresent(included::add);
                if (packages.owner(path).isEmpty() || Elf.isElf(file.content())) {
                    addHashed(components, "file", path.toString(), file.hash());
                }
            }
        }
        for (var each : included) {
            components
                    .addObject()
                    .put("type", "library")
                    .put("name", each.name())
                    .put("version", each.version())
                    .put("purl", each.purl());
        }
        return Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsBytes(sbom);
    }

    private static void addHashed(ArrayNode components, String type, String name, Digest hash) {
        components
                .addObject()
                .put("type", type)
                .put("name", name)
                .putArray("hashes")
                .addObject()
                .put("alg", "SHA-256")
                .put("content", hash.hex());
    }
}
