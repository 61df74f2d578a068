package dev.paddock.cli.policy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.cli.Cli;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class PolicyTestCommandTest {
    @TempDir
    Path folder;

    static List<Path> examples() throws IOException {
        try (var files = Files.list(Path.of("../policies/examples"))) {
            return files.sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("examples")
    void eachExamplePassesAndFailsWithoutItsRules(Path example) throws IOException {
        Cli whole = Cli.run("policy", "test", example);
        String inert = Files.readString(example).replaceAll("when: (>-\\s+)?op ==", "when: $1false && op ==");

        assertThat(whole.code()).as("%s", whole).isZero();
        assertThat(Cli.run("policy", "test", Files.writeString(folder.resolve("inert.yaml"), inert))
                        .out())
                .contains("FAIL");
    }

    private Cli test(String when, String tests) throws IOException {
        return Cli.run(
                "policy",
                "test",
                Files.writeString(
                        folder.resolve("org.yaml"),
                        "{kind: Org, spec: {policy: {rules: [{name: big, when: '%s', effect: Deny}]}}}"
                                .formatted(when)),
                Files.writeString(folder.resolve("tests.yaml"), tests));
    }

    @Test
    void aMismatchSaysWhatWasDecidedAndWhy() throws IOException {
        Cli result = test("size > 2", """
                tests:
                  - {name: two bytes, op: artifact_write, args: {path: outputs/a, content: é}, expect: Allow}
                  - {name: three, op: artifact_write, args: {path: outputs/a, contentBase64: YWJj}, expect: Allow}
                  - {op: exec_argv, args: {argv: [wc], stdin: abc}, expect: Deny, rule: other}
                """);

        assertThat(result.code()).isEqualTo(1);
        assertThat(result.out()).isEqualTo("""
                ok    two bytes
                FAIL  three: expected Allow, got Deny (rule big denies this operation)
                FAIL  tests[2]: expected Deny by rule other, got Deny (rule big denies this operation)
                1 passed, 2 failed
                """);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            size > siez | tests: []                                                   | rule big (spec.policy.rules[0].when) does not compile: line 1, column 8
            true        | tests: []                                                   | no tests
            true        | test: []                                                    | tests.yaml:1: unknown field "test"
            true        | tests: [{op: artifact_list, expect: Maybe}]                 | tests[0].expect can't be "Maybe"
            true        | tests: [{op: artifact_list, args: {pth: a}, expect: Deny}]  | tests[0] is refused before any rule sees it: unknown field "args.pth"
            true        | kind: Org                                                   | exactly one Org
            """, quoteCharacter = '`')
    void badInputNamesItsCause(String when, String tests, String message) throws IOException {
        Cli result = test(when, tests);

        assertThat(result.code()).isEqualTo(1);
        assertThat(result.err()).contains(message);
    }
}
