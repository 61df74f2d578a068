package dev.paddock.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.core.Json;
import dev.paddock.image.RunnerImage.From;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;

/** A folder with a profile's files, a cache of its own, and a conda environment to take programs from. */
record Workshop(Path folder) {
    static final Platform HERE = Platform.ofThisMachine();

    /** Writes a file, which may be executed. */
    Path write(String path, byte[] content) throws IOException {
        Path file = folder.resolve(path);
        Files.createDirectories(file.getParent());
        return Files.setPosixFilePermissions(Files.write(file, content), PosixFilePermissions.fromString("rwx------"));
    }

    Path write(String path, String content) throws IOException {
        return write(path, content.getBytes(UTF_8));
    }

    /** Its programs appear under /pkg. */
    From environment() throws IOException {
        Files.createDirectories(folder.resolve("env/conda-meta"));
        Files.createDirectories(folder.resolve("env/bin"));
        return new From.ThisMachine(Optional.of(folder.resolve("env")), "");
    }

    /** {@code fields} are a profile's, but for its name and operations, as JSON with single quotes. */
    RunnerImage build(String fields, From from, Platform platform) throws IOException {
        String json = "{'name': 'test', 'operations': ['exec_argv'], " + fields + "}";
        return RunnerImage.build(
                Profile.read(Json.read(json.replace('\'', '"')), folder),
                write("shell", Elves.standalone(platform)),
                from,
                platform,
                new Cache(folder.resolve("cache")));
    }

    RunnerImage build(String fields) throws IOException {
        return build(fields, environment(), HERE);
    }

    /** Closes the image. */
    Archives.Unpacked unpack(RunnerImage image) throws IOException {
        try (image) {
            image.writeArchive(folder.resolve("image.tar"));
        }
        return Archives.unpack(folder.resolve("image.tar"));
    }
}
