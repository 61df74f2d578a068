package dev.paddock.image;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Fields;
import dev.paddock.core.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** What a runner image is to hold. docs/runner-images.md describes the format. */
public record Profile(String name, List<String> operations, List<Executable> executables, List<Digest> notSecret) {
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_][A-Za-z0-9._+-]{0,62}");
    private static final List<String> OPERATIONS =
            List.of("artifact_read", "artifact_write", "artifact_list", "exec_argv", "http_request", "browser_step");

    /** {@code path} is a name to look for, or an absolute path. {@code pythonPackages} lies on the builder's disk. */
    record Executable(
            String name,
            Path path,
            List<Path> read,
            List<Path> execute,
            List<String> exclude,
            List<Copy> files,
            Optional<Path> pythonPackages) {}

    record Copy(Path from, Path to) {}

    /** The YAML of a profile that comes with Paddock. */
    public static Optional<byte[]> stock(String name) throws IOException {
        if (!NAME.matcher(name).matches()) {
            return Optional.empty();
        }
        try (var in = Profile.class.getResourceAsStream("profiles/" + name + ".yaml")) {
            return in == null ? Optional.empty() : Optional.of(in.readAllBytes());
        }
    }

    /** The user's own files are looked for relative to {@code folder}. */
    public static Profile read(JsonNode tree, Path folder) {
        var fields = new Fields(tree, "profile", "name", "operations", "executables", "notSecret");
        List<String> operations = fields.list("operations", Profile::operation);
        if (operations.isEmpty()) {
            throw fields.invalid("operations", "must list at least one of " + String.join(", ", OPERATIONS));
        }
        var executables = new ArrayList<Executable>();
        var names = new HashSet<String>();
        for (JsonNode entry : elements(fields, "executables")) {
            String path = "executables[" + executables.size() + "]";
            Executable executable =
                    executable(entry.isObject() ? entry : Json.object().set("name", entry), "profile." + path, folder);
            if (!names.add(executable.name())) {
                throw fields.invalid(path, "lists " + executable.name() + " a second time");
            }
            executables.add(executable);
        }
        return new Profile(
                fields.parsed("name", Profile::validName),
                OPERATIONS.stream().filter(operations::contains).toList(),
                List.copyOf(executables),
                fields.list("notSecret", Digest::parse));
    }

    private static Executable executable(JsonNode entry, String path, Path folder) {
        var fields = new Fields(entry, path, "name", "path", "read", "execute", "exclude", "files", "pythonPackages");
        String name = fields.parsed("name", Profile::validName);
        var files = new ArrayList<Copy>();
        for (JsonNode element : elements(fields, "files")) {
            var copy = new Fields(element, path + ".files[" + files.size() + "]", "from", "to");
            files.add(new Copy(copy.parsed("from", from -> onDisk(folder, from)), copy.parsed("to", Profile::target)));
        }
        Optional<Path> pythonPackages = fields.optionalParsed("pythonPackages", text -> onDisk(folder, text));
        if (pythonPackages.isPresent() && !Files.isDirectory(pythonPackages.get())) {
            throw fields.invalid("pythonPackages", "must be a folder, as \"pip install --target\" makes one");
        }
        return new Executable(
                name,
                fields.optionalParsed("path", Profile::program).orElse(Path.of(name)),
                fields.list("read", Path::of),
                fields.list("execute", Path::of),
                fields.list("exclude", Profile::glob),
                List.copyOf(files),
                pythonPackages);
    }

    private static JsonNode elements(Fields fields, String name) {
        JsonNode list = fields.node(name).orElseGet(Json.MAPPER::createArrayNode);
        if (!list.isArray()) {
            throw fields.invalid(name, "must be a list");
        }
        return list;
    }

    private static String validName(String text) {
        require(NAME.matcher(text).matches(), "a name is up to 63 letters, digits and . _ + -, and has no folder");
        return text;
    }

    private static String operation(String text) {
        require(OPERATIONS.contains(text), "the operations are " + String.join(", ", OPERATIONS));
        return text;
    }

    private static Path program(String text) {
        require(text.startsWith("/") || NAME.matcher(text).matches(), "it must be a name or an absolute path");
        return Path.of(text);
    }

    private static String glob(String text) {
        var _ = Closure.matcher(text);
        return text;
    }

    private static Path target(String text) {
        Path path = Path.of(text).normalize();
        require(path.isAbsolute(), "it must be an absolute path");
        require(!path.startsWith(Layout.RUNTIME) && !Layout.touchesMount(path), "the runner uses that path itself");
        return path;
    }

    private static Path onDisk(Path folder, String text) {
        require(!text.isEmpty(), "it must name a file or folder");
        try {
            return folder.resolve(text).toRealPath();
        } catch (IOException e) {
            throw new IllegalArgumentException("there is nothing at that path, relative to the profile", e);
        }
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
