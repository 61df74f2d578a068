package dev.paddock.e2e.doors;

import static dev.paddock.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A program that runs beside a test. Both of its streams go to one file. */
record Background(Process process, Path log) implements AutoCloseable {

    static Background start(List<String> argv) {
        Path log = Env.scratch().resolve("log");
        return new Background(
                Unchecked.call(
                        new ProcessBuilder(argv).redirectErrorStream(true).redirectOutput(log.toFile())::start),
                log);
    }

    String output() {
        return Unchecked.call(() -> Files.readString(log));
    }

    void awaitOutput(String text) {
        eventually(text).untilAsserted(() -> assertThat(output()).contains(text));
    }

    int awaitExit() {
        eventually("the program to end")
                .untilAsserted(
                        () -> assertThat(process.isAlive()).as(this::output).isFalse());
        return process.exitValue();
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
