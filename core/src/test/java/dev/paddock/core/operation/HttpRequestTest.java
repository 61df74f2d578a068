package dev.paddock.core.operation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Json;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpRequestTest {
    private static final String REF = "'requestRef': 'sha256:" + "0".repeat(64) + "'";

    private static JsonNode json(String fields) {
        return Json.read("{" + fields.replace('\'', '"') + "}");
    }

    private static HttpRequest read(String fields) {
        return HttpRequest.read(json(fields), 1000);
    }

    @Test
    void spellingsOfOneRequestAreEqual() {
        assertThat(
                        read(
                                "'profile': 't', 'method': 'post', 'path': 'a/./b?q=x+y', 'bodyBase64': 'aGk=', 'timeoutMs': 5000"))
                .isEqualTo(
                        read("'profile': 't', 'method': 'POST', 'path': '/a/b', 'query': {'q': 'x y'}, 'body': 'hi'"));
        assertThat(read("'url': 'HTTPS://A.Example.:443/x/../%70ay?a=1', 'query': 'b=2'")
                        .args()
                        .toString())
                .isEqualTo(json("""
                        'profile': '', 'url': 'https://a.example/pay?a=1&b=2', 'host': 'a.example', 'method': 'GET',
                        'path': '/pay', 'query': 'a=1&b=2', 'headers': {}, 'body': '', 'timeoutMs': 1000""").toString());
    }

    @Test
    void aBinaryBodyKeepsItsBytes() {
        assertThat(read("'profile': 't', 'method': 'PUT', 'bodyBase64': '/wA='").bodyBytes())
                .containsExactly(0xff, 0);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'path': '/a'                                       | only one of them
            'profile': 't', 'url': 'https://a.example'         | only one of them
            'url': 'https://a.example', 'path': '/a'           | args.path goes with profile
            'profile': 't', 'method': 'CONNECT'                | args.method can't be
            'profile': 't', 'body': 'x'                        | can't go with the method GET
            'profile': 't', 'query': {'v': 1.10}               | put it in quotes
            'profile': 't', 'headers': {'Host': 'b.example'}   | sets that header itself
            'profile': 't', 'headers': {'Accept': 'a\\r\\nb'}  | one line
            'profile': 't', 'header': {}                       | unknown field "args.header"
            """)
    void whatIsAmbiguousIsRefused(String fields, String message) {
        assertThatThrownBy(() -> read(fields)).hasMessageContaining(message);
    }

    @Test
    void aRequestRefAddsToTheArgsAndOverridesNone() {
        byte[] held = Json.bytes(json("'profile': 't', 'path': '/a'"));

        assertThat(HttpRequest.inlined(json("'profile': 't', 'timeoutMs': 5, " + REF), _ -> held))
                .isEqualTo(json("'profile': 't', 'path': '/a', 'timeoutMs': 5"));
        assertThatThrownBy(() -> HttpRequest.inlined(json("'profile': 'other', " + REF), _ -> held))
                .hasMessageContaining("args.profile has another value");
        assertThatThrownBy(() -> HttpRequest.inlined(json(REF), _ -> new byte[] {'['}))
                .hasMessageContaining("as a JSON object");
    }
}
