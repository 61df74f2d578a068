package dev.paddock.core.redact;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.re2j.Pattern;
import dev.paddock.core.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedactorTest {
    private static final String TOKEN = "sk-live/9f+Qz=7Lm&x\"1";
    private static final List<UnaryOperator<String>> ENCODINGS = List.of(
            text -> text,
            text -> URLEncoder.encode(text, UTF_8),
            text -> URLEncoder.encode(text, UTF_8).replace("%2F", "\\/"),
            text -> each(text, c -> "%%%02x".formatted(c)),
            text -> each(text, c -> "\\u%04X".formatted(c)),
            text -> each(text, c -> "&#" + c + ";"),
            text -> text.replace("&", "&amp;").replace("\"", "&quot;").replace("'", "&#x27;"),
            RedactorTest::json,
            text -> json(text).replace("/", "\\/"),
            text -> json(json(text)),
            text -> HexFormat.of().formatHex(text.getBytes(UTF_8)),
            text -> Base64.getEncoder().encodeToString(text.getBytes(UTF_8)),
            text -> Base64.getUrlEncoder().withoutPadding().encodeToString(text.getBytes(UTF_8)),
            text -> Base64.getMimeEncoder(8, new byte[] {'\r', '\n'}).encodeToString(text.getBytes(UTF_8)),
            text -> URLEncoder.encode(Base64.getEncoder().encodeToString(text.getBytes(UTF_8)), UTF_8));

    private final Random random = new Random(5);

    @Test
    void anyCredentialInAnyEncodingIsFoundAtAnyOffsetHoweverTheStreamIsCut() throws IOException {
        for (int round = 0; round < 60; round++) {
            String credential = random.ints(12 + random.nextInt(40), '!', '~' + 1)
                    .mapToObj(Character::toString)
                    .collect(Collectors.joining());
            Redactor redactor = Redactor.of(List.of(TOKEN, credential), List.of());
            for (UnaryOperator<String> encoding : ENCODINGS) {
                String before = " ".repeat(8000 + random.nextInt(3000));
                String text = before + encoding.apply(credential) + " end";
                String expected = before + "[redacted] end";
                assertThat(redactor.redact(text)).as(text.strip()).isEqualTo(expected);
                assertThat(new String(streamed(redactor, text.getBytes(UTF_8)), UTF_8))
                        .isEqualTo(expected);
            }
        }
    }

    @Test
    void aCredentialInsideLongerBase64IsFound() {
        for (String before : List.of("", "a", "ab", "Bearer ")) {
            String encoded = Base64.getEncoder().encodeToString((before + TOKEN + "\n").getBytes(UTF_8));
            assertThat(Redactor.of(List.of(TOKEN), List.of()).redact(encoded)).matches(".{0,10}\\[redacted].{0,5}");
        }
    }

    @Test
    void credentialsThatOverlapLeaveNothingOfEither() throws IOException {
        Redactor redactor = Redactor.of(List.of("abcdefgh", "efghijkl", "abcd", "pässwörd"), List.of());
        assertThat(streamed(redactor, "<abcdefghijkl> p\\u00e4ssw\\u00f6rd".getBytes(UTF_8)))
                .asString(UTF_8)
                .isEqualTo("<[redacted]> [redacted]");
    }

    @Test
    void bytesThatMatchNothingStayExact() throws IOException {
        byte[] noise = new byte[300_000];
        random.nextBytes(noise);
        Redactor credentials = Redactor.of(List.of(TOKEN), List.of());
        Redactor patterns = Redactor.of(List.of(TOKEN), List.of(Pattern.compile("ssn-[0-9]{9}|\\b")));
        for (Redactor redactor : List.of(credentials, patterns, patterns.withPaths(paths("$..taxId")))) {
            assertThat(streamed(redactor, noise)).isEqualTo(noise);
        }
    }

    @Test
    void aPatternIsFoundAfterBytesThatAreNotUtf8() throws IOException {
        Redactor redactor = Redactor.of(List.of(), List.of(Pattern.compile("[0-9]{3}-[0-9]{2}")));
        assertThat(streamed(redactor, "caf\u00e9123-45 \u00ff".getBytes(ISO_8859_1)))
                .asString(ISO_8859_1)
                .isEqualTo("caf\u00e9[redacted] \u00ff");
        assertThat(redactor.redact("我的 123-45é")).isEqualTo("我的 [redacted]é");
    }

    @Test
    void aPatternDoesNotBreakACredentialIntoReadablePieces() {
        assertThat(Redactor.of(List.of(TOKEN), List.of(Pattern.compile("live"))).redact(TOKEN))
                .isEqualTo("[redacted]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            $..t         | {"é": 1.10, "t": 5, "a": [{"t": {"t": "x"}}]} | {"é": 1.10, "t": #, "a": [{"t": #}]}
            $.t          | {"t":"a\\"b","t":null,"a":{"t":1}}            | {"t":#,"t":#,"a":{"t":1}}
            $.t          | {"\\u0074": true} {"t": [1]}                  | {"\\u0074": #} {"t": #}
            $.a[*].b     | {"a": [{"b": 1, "c": 2}, {"b": -3e5 }]}       | {"a": [{"b": #, "c": 2}, {"b": # }]}
            $['a b'][1]  | {"a b": [0, 1, 2]}                            | {"a b": [0, #, 2]}
            $..a..b      | {"b": 1, "a": {"x": {"b": 2}}}                | {"b": 1, "a": {"x": {"b": #}}}
            $.*          | {"a": 1, "b": []}                             | {"a": #, "b": #}
            $..taxId     | {"taxId": "12-345", "cut                      | [redacted]
            $..taxId     | <TaxId>12-345</TaxId>                         | [redacted]
            $..taxId     | Bad Gateway                                   | Bad Gateway
            """)
    void pathsHideValuesAndKeepTheRest(String path, String document, String expected) {
        Redactor redactor = Redactor.NONE.withPaths(paths(path));
        String hidden = expected.replace("#", "\"[redacted]\"");
        assertThat(redactor.redact(document)).isEqualTo(hidden);
        assertThat(redactor.redact("\ufeff" + document)).endsWith(hidden);
    }

    @Test
    void onlyPatternsAndPathsLimitTheSize() throws IOException {
        byte[] large = new byte[Redactor.MAX_WHOLE_BYTES + 1];
        assertThat(streamed(Redactor.of(List.of(TOKEN), List.of()), large)).hasSameSizeAs(large);
        var out = new ByteArrayOutputStream();
        try (OutputStream stream = Redactor.NONE.withPaths(paths("$.a")).redacting(out)) {
            stream.write('x');
            assertThatThrownBy(() -> stream.write(large)).hasMessageContaining("8 MiB");
        }
        assertThat(out.size()).isZero();
    }

    private byte[] streamed(Redactor redactor, byte[] bytes) throws IOException {
        var out = new ByteArrayOutputStream();
        try (OutputStream stream = redactor.redacting(out)) {
            for (int at = 0; at < bytes.length; ) {
                int count = Math.min(bytes.length - at, 1 + random.nextInt(random.nextBoolean() ? 4 : 5000));
                stream.write(bytes, at, count);
                at += count;
            }
        }
        return out.toByteArray();
    }

    private static List<FieldPath> paths(String... texts) {
        return Stream.of(texts).map(FieldPath::parse).toList();
    }

    private static String each(String text, IntFunction<String> escape) {
        return text.chars().mapToObj(escape).collect(Collectors.joining());
    }

    private static String json(String text) {
        String quoted = new String(Json.bytes(text), UTF_8);
        return quoted.substring(1, quoted.length() - 1);
    }
}
