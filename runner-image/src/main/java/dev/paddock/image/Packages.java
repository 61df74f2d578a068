package dev.paddock.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Json;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Which package each file belongs to, as conda, dpkg, apk and pip have recorded it. */
final class Packages {
    record Release(String name, String version, String purl) {
        static Release of(String type, String name, String version) {
            return new Release(
                    name,
                    version,
                    "pkg:%s/%s@%s".formatted(type, URLEncoder.encode(name, UTF_8), URLEncoder.encode(version, UTF_8)));
        }
    }

    private final Tree tree;
    private final Set<Release> installed = new LinkedHashSet<>();
    private final Map<String, Release> owners = new HashMap<>();

    Packages(Tree tree) throws IOException {
        this.tree = tree;
        String distribution = tree.lines(Path.of("/etc/os-release")).stream()
                .filter(line -> line.startsWith("ID="))
                .map(line -> line.substring("ID=".length()).replace("\"", ""))
                .findFirst()
                .orElse("debian");
        readDpkg("deb/" + distribution);
        readApk("apk/" + distribution);
        readConda();
    }

    Set<Release> installed() {
        return installed;
    }

    Optional<Release> owner(Path file) {
        return Optional.ofNullable(owners.get(key(file.toString())));
    }

    /** The Python distribution that this file describes, if it is a METADATA file. */
    Optional<Release> describedBy(Path file) throws IOException {
        if (!file.toString().endsWith(".dist-info/METADATA")) {
            return Optional.empty();
        }
        return paragraphs(file).stream()
                .limit(1)
                .map(fields -> Release.of(
                        "pypi",
                        field(fields, "Name:").toLowerCase(Locale.ROOT).replace('_', '-'),
                        field(fields, "Version:")))
                .findAny();
    }

    private void readDpkg(String type) throws IOException {
        for (List<String> fields : paragraphs(Path.of("/var/lib/dpkg/status"))) {
            if (field(fields, "Status:").endsWith(" installed")) {
                var owner = install(type, field(fields, "Package:"), field(fields, "Version:"));
                for (String list : List.of(owner.name(), owner.name() + ":" + field(fields, "Architecture:"))) {
                    tree.lines(Path.of("/var/lib/dpkg/info", list + ".list"))
                            .forEach(file -> owners.put(key(file), owner));
                }
            }
        }
    }

    private void readApk(String type) throws IOException {
        for (List<String> fields : paragraphs(Path.of("/lib/apk/db/installed"))) {
            var owner = install(type, field(fields, "P:"), field(fields, "V:"));
            String folder = "";
            for (String line : fields) {
                if (line.startsWith("F:")) {
                    folder = "/" + line.substring(2);
                } else if (line.startsWith("R:")) {
                    owners.put(key(folder + "/" + line.substring(2)), owner);
                }
            }
        }
    }

    private void readConda() throws IOException {
        for (Path file : tree.children(CondaPrefix.MOUNT.resolve("conda-meta"))) {
            if (file.toString().endsWith(".json")) {
                JsonNode record =
                        Json.MAPPER.readTree(tree.content(file).orElseThrow().toFile());
                var owner = install(
                        "conda",
                        record.path("name").asText(),
                        record.path("version").asText());
                record.path("files").forEach(path -> owners.put(CondaPrefix.MOUNT + "/" + path.asText(), owner));
            }
        }
    }

    private Release install(String type, String name, String version) {
        var found = Release.of(type, name, version);
        installed.add(found);
        return found;
    }

    /** Where /lib links to /usr/lib, a package may list its files under either. */
    private static String key(String file) {
        return file.startsWith("/usr/") ? file.substring("/usr".length()) : file;
    }

    private List<List<String>> paragraphs(Path file) throws IOException {
        var paragraphs = new ArrayList<List<String>>(List.of(new ArrayList<>()));
        for (String line : tree.lines(file)) {
            if (line.isEmpty()) {
                paragraphs.add(new ArrayList<>());
            } else {
                paragraphs.getLast().add(line);
            }
        }
        paragraphs.removeIf(List::isEmpty);
        return paragraphs;
    }

    private static String field(List<String> fields, String label) {
        return fields.stream()
                .filter(line -> line.startsWith(label))
                .map(line -> line.substring(label.length()).strip())
                .findFirst()
                .orElse("");
    }
}
