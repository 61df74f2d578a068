package dev.paddock.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A program that has run to its end. */
public record Command(List<String> argv, int exitCode, String stdout, String stderr) {

    public static Command run(String... argv) {
        return run("", List.of(argv));
    }

    public static Command run(String stdin, List<String> argv) {
        return Unchecked.call(() -> {
            Path folder = Env.scratch();
            Path in = Files.writeString(folder.resolve("in"), stdin);
            Path out = folder.resolve("out");
            Path err = folder.resolve("err");
            var builder = new ProcessBuilder(argv)
                    .redirectInput(in.toFile())
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile());
            builder.environment().put("COSIGN_PASSWORD", "");
            Process process = builder.start();
            if (!process.waitFor(Waiting.LIMIT.multipliedBy(2))) {
                process.destroyForcibly();
                throw new AssertionError(argv + " did not end: " + Files.readString(err));
            }
            var command = new Command(argv, process.exitValue(), Files.readString(out), Files.readString(err));
            for (Path file : List.of(in, out, err, folder)) {
                Files.delete(file);
            }
            return command;
        });
    }

    /** Its standard output, once it is known to have succeeded. */
    public String succeeded() {
        assertThat(exitCode).as("%s", this).isZero();
        return stdout;
    }

    /** Its standard error, once it is known to have failed. */
    public String failed() {
        assertThat(exitCode).as("%s", this).isNotZero();
        return stderr;
    }
}
