package dev.paddock.cli.run;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.cli.api.PaddockApi;
import dev.paddock.core.Text;
import dev.paddock.core.operation.WorkspacePath;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import okhttp3.MediaType;
import okhttp3.RequestBody;
import okio.BufferedSink;

/** The files that {@code --input} names, by their paths in the workspace. */
record Inputs(SequencedMap<String, Path> files) {
    private static final int MAX_FILES = 100;

    /** Each option is PATH=FILE, or FILE alone for {@code inputs/} and its name. FILE may be a folder. */
    static Inputs of(List<String> options) throws IOException {
        var inputs = new Inputs(new LinkedHashMap<>());
        for (String option : options) {
            int split = option.indexOf('=');
            if (split == 0 || split == option.length() - 1) {
                throw new IllegalArgumentException("--input %s must be PATH=FILE".formatted(Text.quoted(option)));
            }
            Path source = Path.of(option.substring(split + 1)
                    .replaceFirst("^~(?=/)", Matcher.quoteReplacement(System.getProperty("user.home"))));
            String path = split < 0 ? "inputs/" : option.substring(0, split);
            String name = String.valueOf(source.toAbsolutePath().normalize().getFileName());
            if (Files.isDirectory(source)) {
                inputs.addFolder(split < 0 ? path + name : path, source.toRealPath());
            } else if (Files.exists(source)) {
                inputs.add(path.endsWith("/") ? path + name : path, source);
            } else {
                throw new NoSuchFileException(source.toString());
            }
        }
        return inputs;
    }

    /** Uploads them, and adds each to a spec's {@code inputs}. */
    void upload(PaddockApi api, String artifacts, Progress progress, ObjectNode spec) throws IOException {
        for (var file : files.entrySet()) {
            Path source = file.getValue();
            if (!Files.isRegularFile(source)) {
                // A pipe has no size, and can't be read again if the request is repeated.
                source = Files.createTempFile("paddock", "");
                source.toFile().deleteOnExit();
                try (InputStream in = Files.newInputStream(file.getValue());
                        OutputStream out = Files.newOutputStream(source)) {
                    in.transferTo(out);
                }
            }
            Files.newInputStream(source).close();
            JsonNode blob =
                    PaddockApi.json(api.open("PUT", artifacts, new Upload(source, Files.size(source), progress)));
            spec.withArrayProperty("inputs")
                    .addObject()
                    .put("path", file.getKey())
                    .put("artifactRef", blob.path("hash").asText());
        }
    }

    private void addFolder(String path, Path folder) throws IOException {
        List<Path> found;
        try (Stream<Path> walk = Files.walk(folder)) {
            found = walk.filter(file -> !Files.isDirectory(file, LinkOption.NOFOLLOW_LINKS))
                    .limit(MAX_FILES + 1)
                    .sorted()
                    .toList();
        }
        if (found.isEmpty()) {
            throw new IllegalArgumentException(folder + " has no files");
        }
        for (Path file : found) {
            if (!Files.isRegularFile(file) || !file.toRealPath().startsWith(folder)) {
                throw new IllegalArgumentException(
                        file + " is no file of that folder; if you mean to send it, give it an --input of its own");
            }
            add(path + "/" + folder.relativize(file), file);
        }
    }

    private void add(String path, Path file) {
        if (files.put(WorkspacePath.parse(path).toString(), file) != null) {
            throw new IllegalArgumentException("two inputs have the path " + Text.quoted(path));
        }
        if (files.size() > MAX_FILES) {
            throw new IllegalArgumentException(
                    "a run may have at most %d input files; send an archive of them".formatted(MAX_FILES));
        }
    }

    private static final class Upload extends RequestBody {
        private final Path file;
        private final long size;
        private final Progress progress;

        Upload(Path file, long size, Progress progress) {
            this.file = file;
            this.size = size;
            this.progress = progress;
        }

        @Override
        public MediaType contentType() {
            return MediaType.get("application/octet-stream");
        }

        @Override
        public long contentLength() {
            return size;
        }

        @Override
        public void writeTo(BufferedSink sink) throws IOException {
            try (InputStream in = Files.newInputStream(file)) {
                progress.copy(in, sink.outputStream(), "sending " + file, size);
            }
        }
    }
}
