package dev.paddock.core.operation;

import static dev.paddock.core.operation.Examples.json;
import static dev.paddock.core.operation.Examples.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.Reason;
import dev.paddock.core.Refusal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnvelopeTest {
    @Test
    void onlyTheOperationsNameIsRequired() {
        assertThat(Envelope.read(json("{'op': 'a'}"), "op-7"))
                .isEqualTo(new Envelope("op-7", "a", Json.object(), null, null));
        assertThat(Envelope.read(json("""
                        {'id': 'i', 'op': 'a', 'args': {'b': 1}, 'runId': 'r', 'correlationId': 'c',
                         'policyDecisionRef': 'p', 'createdAt': '2027-01-05T00:00:00Z'}"""), "op-7")).isEqualTo(new Envelope("i", "a", json("{'b': 1}"), "c", "p"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            []                                    | must be an object
            {}                                    | op is required
            {"cmd": "ls"}                         | unknown field "cmd"
            {"op": 1}                             | op must be a string
            {"op": "a", "id": ""}                 | id can't be
            {"op": "a", "id": "../a"}             | id can't be
            {"op": "a", "correlationId": "a\\nb"} | correlationId can't be "a\\u000ab"
            """)
    void badEnvelopeIsRefusedByName(String text, String message) {
        Refusal refusal = refusal(() -> Envelope.read(Json.read(text), "op-1"));

        assertThat(refusal.reason()).isEqualTo(Reason.INVALID_REQUEST);
        assertThat(refusal.message()).contains(message);
    }

    @Test
    void digestCoversWhatIsDoneAndNothingElse() {
        Digest digest = digest("{'op': 'a', 'args': {'b': 1, 'c': 2}}");

        assertThat(digest("{'args': {'c': 2, 'b': 1}, 'op': 'a', 'id': 'i', 'correlationId': 'c'}"))
                .isEqualTo(digest);
        assertThat(digest("{'op': 'b', 'args': {'b': 1, 'c': 2}}")).isNotEqualTo(digest);
        assertThat(digest("{'op': 'a', 'args': {'b': 1, 'c': '2'}}")).isNotEqualTo(digest);
    }

    private static Digest digest(String envelope) {
        return Envelope.read(json(envelope), "op-1").digest();
    }
}
