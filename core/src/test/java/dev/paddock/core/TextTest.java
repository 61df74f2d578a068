package dev.paddock.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TextTest {
    private static final List<String> VISIBLE = List.of("a", " ", "é", "我", "😀");
    /** Controls, a direction override, a zero-width space, the two separators, and an invisible tag letter. */
    private static final List<String> INVISIBLE =
            List.of(0, 0x0A, 0x1B, 0x7F, 0x9B, 0x202E, 0x200B, 0x2028, 0x2029, 0xE0041).stream()
                    .map(Character::toString)
                    .toList();

    private final Random random = new Random(2);

    @Test
    void printableSpellsOutWhatIsInvisibleAsJsonDoes() {
        for (int round = 0; round < 500; round++) {
            String visible = text(VISIBLE);
            String mixed = visible + text(INVISIBLE) + text(VISIBLE);

            assertThat(Text.printable(visible)).isEqualTo(visible);
            assertThat(Text.printable(mixed)).doesNotContain(INVISIBLE);
            assertThat(Json.read('"' + Text.printable(mixed) + '"').textValue()).isEqualTo(mixed);
        }
        assertThat(Text.printable(Character.toString(0xD800))).isEqualTo("\\ud800");
    }

    @Test
    void shortenedKeepsAsManyWholeCharactersAsFit() {
        for (int round = 0; round < 2000; round++) {
            String text = text(VISIBLE);
            int limit = random.nextInt(40);

            String shortened = Text.shortened(text, limit);

            if (text.getBytes(UTF_8).length <= limit) {
                assertThat(shortened).isEqualTo(text);
            } else if (limit < 3) {
                assertThat(shortened).isEmpty();
            } else {
                assertThat(shortened.getBytes(UTF_8)).hasSizeBetween(limit - 3, limit);
                assertThat(shortened).endsWith("…");
                assertThat(text).startsWith(shortened.replace("…", ""));
            }
        }
    }

    @Test
    void quotedValueIsShortAndOnOneLine() {
        assertThat(Text.quoted("a\nb")).isEqualTo("\"a\\u000ab\"");
        assertThat(Text.quoted("a".repeat(1000))).isEqualTo('"' + "a".repeat(197) + "…\"");
    }

    @Test
    void onlyWellFormedUtf8IsText() {
        assertThat(Text.utf8("\uFEFFé😀".getBytes(UTF_8))).contains("\uFEFFé😀");
        // Latin-1, a cut character, an overlong slash, a surrogate.
        for (String bytes : List.of("e9", "f09f98", "c0af", "eda080")) {
            assertThat(Text.utf8(HexFormat.of().parseHex(bytes))).as(bytes).isEmpty();
        }
    }

    private String text(List<String> alphabet) {
        return random.ints(random.nextInt(20), 0, alphabet.size())
                .mapToObj(alphabet::get)
                .collect(joining());
    }
}
