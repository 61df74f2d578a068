package dev.paddock.e2e.operating;

import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Manifest;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** A page of the manual, with its examples. */
record Page(String text) {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^```(\\w+)\n(.*?)^```$");

    static Page read(String name) throws IOException {
        return new Page(Files.readString(Env.file("docs/" + name + ".md")));
    }

    /** What a reader would do: run each {@code sh} block, and save each {@code yaml} block that names its file. */
    String script() {
        var script = new StringBuilder();
        for (MatchResult block : BLOCK.matcher(text).results().toList()) {
            String body = block.group(2);
            if (block.group(1).equals("sh")) {
                script.append(body);
            } else if (block.group(1).equals("yaml")) {
                script.append("cat >%s <<'END'\n%sEND\n".formatted(body.substring(2, body.indexOf('\n')), body));
            }
        }
        return script.toString().replaceAll("--image \\S+", "--image " + Manifest.toolboxImage());
    }

    /** What the page says that its commands print. */
    List<String> outputs() {
        return BLOCK.matcher(text)
                .results()
                .filter(block -> block.group(1).equals("text"))
                .map(block -> block.group(2).strip())
                .toList();
    }
}
