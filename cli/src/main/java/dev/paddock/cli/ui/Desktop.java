package dev.paddock.cli.ui;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** Starts the user's browser. */
final class Desktop {
    private Desktop() {}

    /** Any local user can read a command line, so the link travels in a file that only this one can. */
    static boolean open(String link) {
        try {
            Path page = Files.createTempFile("paddock-ui-", ".html");
            page.toFile().deleteOnExit();
            Files.writeString(page, Notice.leadingTo(link));
            new ProcessBuilder(opener(), page.toUri().toString())
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.DISCARD)
                    .start()
                    .getOutputStream()
                    .close();
            return true;
        } catch (IOException _) {
            return false;
        }
    }

    private static String opener() {
        String chosen = Objects.requireNonNullElse(System.getenv("BROWSER"), "");
        String system = System.getProperty("os.name", "").startsWith("Mac") ? "open" : "xdg-open";
        return chosen.isBlank() ? system : chosen;
    }
}
