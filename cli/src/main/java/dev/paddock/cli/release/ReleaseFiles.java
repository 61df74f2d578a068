package dev.paddock.cli.release;

import dev.paddock.cli.file.TextFile;
import dev.paddock.core.Digest;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A folder that {@code ./dev package} wrote. It hands out a file only if that matches its checksum. */
final class ReleaseFiles {
    private static final String CHECKSUMS = "SHA256SUMS";
    private static final Pattern LINE = Pattern.compile("(\\p{XDigit}{64}) [ *](\\S+)");
    private static final Pattern CHART = Pattern.compile("paddock-([0-9][\\w.-]*)\\.tgz");

    private final Path folder;
    private final Map<String, Digest> checksums = new HashMap<>();
    private final String version;

    ReleaseFiles(Path folder) throws IOException {
        this.folder = folder;
        Path list = folder.resolve(CHECKSUMS);
        if (!Files.exists(list)) {
            throw new IOException("%s has no %s; name the folder of a release's files".formatted(folder, CHECKSUMS));
        }
        List<String> lines =
                TextFile.read(list).text().lines().map(String::strip).toList();
        for (int i = 0; i < lines.size(); i++) {
            Matcher line = LINE.matcher(lines.get(i));
            if (line.matches()) {
                checksums.put(line.group(2), new Digest(line.group(1).toLowerCase(Locale.ROOT)));
            } else if (!lines.get(i).isEmpty() && !lines.get(i).startsWith("#")) {
                throw new IOException("%s:%d is not a hash and a file's name".formatted(list, i + 1));
            }
        }
        List<String> versions = checksums.keySet().stream()
                .map(CHART::matcher)
                .filter(Matcher::matches)
                .map(chart -> chart.group(1))
                .toList();
        if (versions.size() != 1) {
            throw new IOException(list + " must list one chart, paddock-VERSION.tgz");
        }
        version = versions.getFirst();
    }

    String version() {
        return version;
    }

    Path chart() throws IOException {
        return checked("paddock-%s.tgz".formatted(version));
    }

    Path image(String name) throws IOException {
        return checked("paddock-%s-%s.oci.tar".formatted(name, version));
    }

    private Path checked(String name) throws IOException {
        Path file = folder.resolve(name);
        var hasher = Digest.hasher();
        Files.copy(file, new DigestOutputStream(OutputStream.nullOutputStream(), hasher));
        if (!Digest.of(hasher).equals(checksums.get(name))) {
            throw new IOException("%s doesn't match %s; fetch both again".formatted(file, CHECKSUMS));
        }
        return file;
    }
}
