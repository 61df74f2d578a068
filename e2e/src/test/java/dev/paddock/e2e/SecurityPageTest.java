package dev.paddock.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.e2e.harness.Env;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class SecurityPageTest {

    @Test
    void everyTestThatThePageCitesExists() throws IOException {
        var existing = new HashSet<String>();
        for (String module : List.of("core", "operator", "runner-image", "e2e")) {
            try (var files = Files.walk(Env.file(module + "/src/test/java"))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    String prefix = file.getFileName().toString().replace(".java", ".");
                    matches("void (\\w+)\\(", file).forEach(method -> existing.add(prefix + method));
                }
            }
        }

        assertThat(matches("`(\\w+(?:IT|Test)\\.\\w+)`", Env.file("docs/security.md")))
                .isNotEmpty()
                .allSatisfy(cited -> assertThat(existing.contains(cited))
                        .as("%s exists", cited)
                        .isTrue());
    }

    private static List<String> matches(String pattern, Path file) throws IOException {
        return Pattern.compile(pattern)
                .matcher(Files.readString(file))
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
