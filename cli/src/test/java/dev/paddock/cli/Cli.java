package dev.paddock.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;

/** What one run of {@code paddock}, in this process, gave. */
public record Cli(int code, String out, String err) {
    public static Cli run(Object... args) {
        var out = new StringWriter();
        var err = new StringWriter();
        int code = Paddock.run(
                new PrintWriter(out),
                new PrintWriter(err),
                Arrays.stream(args).map(String::valueOf).toArray(String[]::new));
        return new Cli(code, out.toString(), err.toString());
    }
}
