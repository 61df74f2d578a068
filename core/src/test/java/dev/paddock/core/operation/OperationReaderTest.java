package dev.paddock.core.operation;

import static dev.paddock.core.operation.Examples.json;
import static dev.paddock.core.operation.Examples.operation;
import static dev.paddock.core.operation.Examples.refusal;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.core.Json;
import dev.paddock.core.Reason;
import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OperationReaderTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            artifact_list  | {}                                                 | {'path': '.', 'recursive': false}
            artifact_read  | {'path': '/workspace//inputs/./a'}                 | {'path': 'inputs/a', 'maxBytes': 1000, 'offset': 0}
            artifact_read  | {'path': 'a', 'maxBytes': 1001, 'offset': 2.0}     | {'maxBytes': 1000, 'offset': 2}
            artifact_write | {'path': 'a', 'contentBase64': 'YW\\r\\nI'}        | {'contentBase64': 'YWI='}
            artifact_write | {'path': 'a', 'content': '', 'contentRef': null}   | {'content': ''}
            exec_argv      | {'argv': ['/runtime/bin/cat', '/runtime/bin/cat']} | {'argv': ['cat', '/runtime/bin/cat']}
            exec_argv      | {'argv': ['cat'], 'network': false}                | {'cwd': '.', 'network': 'off', 'timeoutMs': 5000}
            exec_argv      | {'argv': ['cat'], 'timeoutMs': 5001, 'maxOutputBytes': 7} | {'timeoutMs': 5000, 'maxOutputBytes': 7}
            browser_step   | {'sessionId': 'a', 'action': 'navigate', 'url': 'HTTPS://A.example:443/b/..#/c'} | {'url': 'https://a.example/#/c', 'timeoutMs': 5000}
            browser_step   | {'sessionId': 'a', 'action': 'read', 'url': '', 'text': ''} | {'url': '', 'selector': ''}
            browser_step   | {'sessionId': 'a', 'action': 'type', 'selector': 'b', 'text': ''} | {'text': ''}
            """)
    void argumentsAreNormalisedAndHeldToTheManifestsLimits(String op, String args, String expected) {
        Operation operation = operation(op, args);

        assertThat(operation.name()).isEqualTo(op);
        assertThat(Json.read(operation.args().toString()).properties())
                .containsAll(json(expected).properties());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            exec_argv      | {'cmd': 'ls'}                                    | unknown field "args.cmd"
            exec_argv      | {'argv': 'cat a'}                                | args.argv must be a list
            exec_argv      | {'argv': []}                                     | args.argv must list
            exec_argv      | {'argv': ['sleep', 5]}                           | args.argv[1] must be a string, but reads as 5; put it in quotes
            exec_argv      | {'argv': [true]}                                 | args.argv[0] must be a string
            exec_argv      | {'argv': ['cat', 'a\\u0000']}                    | NUL
            exec_argv      | {'argv': ['cat', '\\ud800']}                     | args.argv[1] holds half a character
            exec_argv      | {'argv': ['cat'], 'timeoutMs': 0}                | args.timeoutMs must be a whole number
            exec_argv      | {'argv': ['cat'], 'timeoutMs': '5'}              | args.timeoutMs must be a whole number
            exec_argv      | {'argv': ['cat'], 'timeoutMs': 1.5}              | args.timeoutMs must be a whole number
            exec_argv      | {'argv': ['cat'], 'timeoutMs': 9007199254740992} | args.timeoutMs must be a whole number
            exec_argv      | {'argv': ['cat'], 'network': true}               | args.network
            artifact_read  | {}                                               | args.path is required
            artifact_list  | {'recursive': 'yes'}                             | args.recursive must be true or false
            artifact_write | {'path': 'a'}                                    | only one of them
            artifact_write | {'path': 'a', 'content': '', 'contentBase64': ''} | only one of them
            artifact_write | {'path': 'a', 'contentRef': 'latest'}            | args.contentRef
            browser_step   | {'sessionId': '../a', 'action': 'read'}          | args.sessionId
            browser_step   | {'sessionId': 'a', 'action': 'fill'}             | type, select
            browser_step   | {'sessionId': 'a', 'action': 'navigate', 'url': ''} | args.url is required
            browser_step   | {'sessionId': 'a', 'action': 'navigate', 'url': 'file:///a'} | https://
            browser_step   | {'sessionId': 'a', 'action': 'click', 'selector': ' '} | args.selector is required
            browser_step   | {'sessionId': 'a', 'action': 'type', 'selector': 'b'} | args.text is required
            browser_step   | {'sessionId': 'a', 'action': 'close', 'selector': 'b'} | args.selector does not apply
            """)
    void badArgumentIsRefusedByName(String op, String args, String message) {
        Refusal refusal = refusal(() -> operation(op, args));

        assertThat(refusal.reason()).isEqualTo(Reason.INVALID_REQUEST);
        assertThat(refusal.message()).contains(message);
    }

    @Test
    void refusalNeverRepeatsContent() {
        assertThat(refusal(() -> operation("artifact_write", "{'path': 'a', 'contentBase64': 'private!'}"))
                        .message())
                .isEqualTo("args.contentBase64 is not base64");
    }

    @Test
    void unknownOperationIsToldWhatThereIs() {
        Refusal refusal = refusal(() -> operation("shell", "{}"));

        assertThat(refusal.reason()).isEqualTo(Reason.UNKNOWN_OP);
        assertThat(refusal.message()).contains("\"shell\"", "exec_argv");
    }

    /** What is approved and recorded is the normal form, so reading that again must change nothing. */
    @Test
    void anyArgumentsAreRefusedOrHaveAStableNormalForm() {
        List<Map.Entry<String, String>> operations = List.of(
                Map.entry("artifact_read", "path maxBytes offset"),
                Map.entry("artifact_write", "path content contentBase64 maxBytes"),
                Map.entry("artifact_list", "path recursive"),
                Map.entry("exec_argv", "argv cwd stdin network tools timeoutMs"));
        List<String> values = List.of(
                "null",
                "false",
                "1",
                "-1",
                "1e400",
                "'off'",
                "'YQ'",
                "'/workspace/./workspace/'",
                "'..'",
                "{}",
                "[null]",
                "['cat']",
                "['/runtime/bin//runtime/bin/cat']");
        var random = new Random(6);
        int accepted = 0;
        for (int round = 0; round < 10_000; round++) {
            var kind = operations.get(round % operations.size());
            String args = List.of(kind.getValue().split(" ")).stream()
                    .filter(_ -> random.nextBoolean())
                    .map(field -> "'%s': %s".formatted(field, values.get(random.nextInt(values.size()))))
                    .collect(joining(", ", "{", "}"));
            Operation operation;
            try {
                operation = operation(kind.getKey(), args);
            } catch (RefusedException _) {
                continue;
            }
            accepted++;
            assertThat(operation(kind.getKey(), operation.args().toString()))
                    .as(args)
                    .isEqualTo(operation);
        }
        assertThat(accepted).isGreaterThan(1000);
    }
}
