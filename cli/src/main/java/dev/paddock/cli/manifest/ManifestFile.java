package dev.paddock.cli.manifest;

import dev.paddock.cli.file.Resource;
import dev.paddock.cli.file.ResourceFile;
import dev.paddock.cli.file.TextFile;
import dev.paddock.core.Reason;
import dev.paddock.core.RefusedException;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.signature.Signers;
import dev.paddock.core.signature.Verdict;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** A file that holds RunnerManifests: as it is on disk, and as it has been edited since. */
record ManifestFile(TextFile source, ResourceFile content) {
    static final String MANIFEST = "/spec/manifest";
    private static final String KIND = "RunnerManifest";
    private static final Schema SPEC = Schema.specOf("runnermanifests");
    private static final Pattern RESOURCE_FILE = Pattern.compile("(?i)[^.].*\\.(yaml|yml|json)");

    /** The named files, and those under the named folders, each once. Every path must yield a manifest. */
    static List<ManifestFile> find(List<Path> paths) throws IOException {
        var files = new ArrayList<ManifestFile>();
        var seen = new HashSet<Path>();
        for (Path path : paths) {
            boolean folder = Files.isDirectory(path);
            boolean found = false;
            for (Path candidate : folder ? resourceFilesUnder(path) : List.of(path)) {
                TextFile source = TextFile.read(candidate);
                // Other files in a folder may be templates, or anything else that doesn't parse.
                if (folder && !source.text().contains(KIND)) {
                    continue;
                }
                var file = new ManifestFile(source, new ResourceFile(candidate, source.text()));
                found |= !file.manifests().isEmpty();
                if (!file.manifests().isEmpty() && seen.add(identity(candidate))) {
                    files.add(file);
                }
            }
            if (!found) {
                throw invalid(path + " holds no resource of kind " + KIND + " with a spec.manifest");
            }
        }
        return files;
    }

    /** A pipe has no real path. */
    private static Path identity(Path file) throws IOException {
        return Files.isRegularFile(file) ? file.toRealPath() : file;
    }

    private static List<Path> resourceFilesUnder(Path folder) throws IOException {
        var files = new ArrayList<Path>();
        Path start = folder.resolve(".");
        Files.walkFileTree(start, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
                boolean hidden = !directory.equals(start)
                        && String.valueOf(directory.getFileName()).startsWith(".");
                return hidden ? FileVisitResult.SKIP_SUBTREE : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (RESOURCE_FILE.matcher(String.valueOf(file.getFileName())).matches() && Files.isRegularFile(file)) {
                    files.add(folder.resolve(start.relativize(file)));
                }
                return FileVisitResult.CONTINUE;
            }
        });
        files.sort(null);
        return files;
    }

    /** A RunnerManifest without {@code spec.manifest} is a patch, such as Kustomize applies to the pool. */
    List<Resource> manifests() {
        return content.resources(KIND).stream()
                .filter(resource -> resource.tree().at(MANIFEST).isObject())
                .toList();
    }

    ManifestFile with(ResourceFile edited) {
        return new ManifestFile(source, edited);
    }

    static Manifest manifest(Resource resource) {
        return at(resource, () -> read(resource));
    }

    /** Refuses what the API server or the operator would. */
    static Manifest read(Resource resource) {
        Manifest manifest = Manifest.read(resource.tree().at(MANIFEST));
        SPEC.check(resource.tree().path("spec"));
        return manifest;
    }

    static Verdict verify(Resource resource, Manifest manifest, Signers signers) {
        return signers.verify(
                manifest.signedBytes(), resource.tree().at("/spec/signature").asText());
    }

    /** Puts the resource's place in front of a refusal. */
    static <T> T at(Resource resource, Supplier<T> step) {
        try {
            return step.get();
        } catch (RefusedException e) {
            throw invalid(resource.place() + ": " + e.getMessage());
        }
    }

    static RefusedException invalid(String message) {
        return Reason.INVALID_REQUEST.because(message).exception();
    }
}
