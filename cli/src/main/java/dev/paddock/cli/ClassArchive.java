package dev.paddock.cli;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;

/** Turns the classes that this process loaded into an archive, from which the launcher starts the next one faster. */
final class ClassArchive {
    /** Its arguments are the archive, the list of classes, java and the class path. */
    private static final String DUMP = """
            nice "$3" -Xshare:dump -Xmx256m -XX:+UseG1GC -XX:SharedClassListFile="$2" -XX:SharedArchiveFile="$1.new" \
            -cp "$4" && mv "$1.new" "$1"
            """;

    private ClassArchive() {}

    /** {@code list} is named for the archive and the process. Only a command that worked has loaded what the next needs. */
    static void make(Path list, boolean worked) {
        String name = String.valueOf(list.getFileName()).replaceFirst("\\.\\d+$", "");
        Path archive = list.resolveSibling(name);
        try {
            if (worked) {
                // Of several processes, only the first can make this link.
                Path claimed = Files.createLink(list.resolveSibling(name + ".classes"), list);
                removeOlder(archive, name);
                String java = System.getProperty("java.home") + "/bin/java";
                new ProcessBuilder(
                                "sh",
                                "-c",
                                DUMP,
                                "sh",
                                archive.toString(),
                                claimed.toString(),
                                java,
                                System.getProperty("java.class.path"))
                        .redirectOutput(Redirect.DISCARD)
                        .redirectError(Redirect.DISCARD)
                        .start();
            }
        } catch (IOException _) {
            // The CLI works without an archive.
        } finally {
            var _ = list.toFile().delete();
        }
    }

    private static void removeOlder(Path archive, String name) throws IOException {
        try (var files = Files.newDirectoryStream(archive.resolveSibling("."))) {
            for (Path file : files) {
                if (!String.valueOf(file.getFileName()).startsWith(name)) {
                    Files.deleteIfExists(file);
                }
            }
        }
    }
}
