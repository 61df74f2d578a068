package dev.paddock.image;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** A runner image, built from a profile. It lies in a temporary folder until it is closed. */
public final class RunnerImage implements AutoCloseable {
    private final Scratch scratch;
    private final Image image;
    private final byte[] sbom;

    /** Where the profile's executables are looked for. */
    public sealed interface From {
        /** In {@code prefix/bin}, then in the folders of {@code pathVariable}. */
        record ThisMachine(Optional<Path> prefix, String pathVariable) implements From {}

        record Base(String reference, Registries registries) implements From {}
    }

    private RunnerImage(Profile profile, Path shell, From from, Platform platform, Scratch scratch) throws IOException {
        this.scratch = scratch;
        Node.File shellFile = checkedShell(shell, platform);
        Origin origin = origin(from, platform, scratch);
        var programs = new ArrayList<Program>();
        var needed = new TreeMap<Path, Node>();
        for (Profile.Executable wanted : profile.executables()) {
            programs.add(Program.gather(wanted, origin, platform, scratch));
            programs.getLast().closure().nodes().forEach(needed::putIfAbsent);
        }
        programs.sort(Comparator.comparing(Program::name));
        var packages = new Packages(origin.tree());
        Inspection.requireSeparate(programs);
        Inspection.requireUsable(needed, origin);
        new SecretSearch(packages, profile.notSecret(), scratch.cache()).requireNone(needed, origin.base());

        var layers = new ArrayList<>(origin.base().map(BaseImage::layers).orElse(List.of()));
        var added = new TreeMap<>(needed);
        added.keySet()
                .removeIf(path -> origin.base().isPresent() && origin.tree().isOfRoot(path));
        layers.add(Layer.compressed(added, scratch.cache()));

        ObjectNode baked = bakedProfile(profile, programs);
        String buildId = Digest.of(
                        Json.bytes(List.of(layers.stream().map(Layer::diffId).toList(), shellFile.hash(), baked)))
                .abbreviated();
        needed.put(Layout.SHELL, shellFile);
        sbom = Sbom.of(profile.name(), buildId, needed, packages, origin.base().map(BaseImage::digest));

        NavigableMap<Path, Node> runtime = emptyFolders();
        runtime.put(Layout.SHELL, shellFile);
        runtime.put(Layout.PROFILE, scratch.file(Json.bytes(baked.put("buildId", buildId))));
        runtime.put(Layout.SBOM, scratch.file(sbom));
        programs.forEach(program -> runtime.put(Layout.BIN.resolve(program.name()), new Node.Link(program.path())));
        layers.add(Layer.compressed(runtime, scratch.cache()));

        ObjectNode settings = Json.object().put("WorkingDir", "/");
        settings.putArray("Entrypoint").add(Layout.SHELL.toString());
        settings.putArray("Cmd").add("--connect");
        image = Image.of(platform, layers, settings, scratch);
    }

    public static RunnerImage build(Profile profile, Path shell, From from, Platform platform, Cache cache)
            throws IOException {
        var scratch = new Scratch(cache);
        try {
            return new RunnerImage(profile, shell, from, platform, scratch);
        } catch (IOException | RuntimeException e) {
            scratch.close();
            throw e;
        }
    }

    /** The runner hash. */
    public Digest digest() {
        return image.digest();
    }

    /** Answers with {@code REPOSITORY@sha256:…}. */
    public String push(String reference, Registries registries) throws IOException {
        try (var repository = Repository.target(reference, registries)) {
            return repository.push(image);
        }
    }

    public void writeArchive(Path file) throws IOException {
        image.archive(file, scratch);
    }

    public void writeSbom(Path file) throws IOException {
        Files.write(file, sbom);
    }

    @Override
    public void close() throws IOException {
        scratch.close();
    }

    private static Origin origin(From from, Platform platform, Scratch scratch) throws IOException {
        return switch (from) {
            case From.ThisMachine(var prefix, var pathVariable) -> Origin.ofThisMachine(prefix, pathVariable, scratch);
            case From.Base(var reference, var registries) -> {
                try (var repository = new Repository(reference, registries)) {
                    yield Origin.of(BaseImage.pull(repository, platform, scratch));
                }
            }
        };
    }

    private static Node.File checkedShell(Path shell, Platform platform) throws IOException {
        if (!Files.isRegularFile(shell)) {
            throw Problem.of("there is no file %s; --shell names the program paddock-shell", shell);
        }
        if (Elf.read(shell, shell)
                .filter(elf -> elf.runsOn(platform) && elf.loader().isEmpty())
                .isEmpty()) {
            throw Problem.of(
                    "%s is not a static program for linux/%s; pass --shell with a paddock-shell built for %s-linux",
                    shell, platform, platform.processor());
        }
        return new Node.File(shell, true);
    }

    private static NavigableMap<Path, Node> emptyFolders() {
        var folders = new TreeMap<Path, Node>();
        Layout.MOUNT_POINTS.forEach(folder -> folders.put(folder, Node.FOLDER));
        folders.put(Layout.BIN, Node.FOLDER);
        folders.put(Layout.HOME, Node.FOLDER);
        return folders;
    }

    private static ObjectNode bakedProfile(Profile profile, List<Program> programs) throws IOException {
        ObjectNode baked = Json.object().put("version", 1).put("name", profile.name());
        profile.operations().forEach(baked.putArray("operations")::add);
        ObjectNode executables = baked.putObject("executables");
        for (Program program : programs) {
            ObjectNode entry = executables
                    .putObject(program.name())
                    .put("path", program.path().toString())
                    .put("hash", program.hash().toString());
            program.closure().executable().stream()
                    .filter(path -> !path.equals(program.path()))
                    .map(Path::toString)
                    .forEach(entry.putArray("execute")::add);
            program.closure().readable().stream().map(Path::toString).forEach(entry.putArray("read")::add);
        }
        return baked;
    }
}
