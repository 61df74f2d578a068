package dev.paddock.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.core.Text;
import java.io.IOException;

/** Runs a program on the builder. What it prints is shown only if it fails. */
final class Tool {
    private Tool() {}

    static void run(ProcessBuilder command) throws IOException {
        Process process = command.redirectErrorStream(true).start();
        String log = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        if (process.onExit().join().exitValue() != 0) {
            throw Problem.of("%s failed: %s", command.command().getFirst(), Text.shortened(log, 1000));
        }
    }
}
