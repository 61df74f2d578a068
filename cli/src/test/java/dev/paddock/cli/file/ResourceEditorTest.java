package dev.paddock.cli.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.core.RefusedException;
import java.nio.file.Path;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ResourceEditorTest {
    private static ResourceFile edit(String text) {
        var file = new ResourceFile(Path.of("f.yaml"), text);
        var editor = new ResourceEditor(file);
        editor.disambiguate(file.resources().getFirst(), "/spec", Set.of("size"));
        file = editor.edited();
        editor = new ResourceEditor(file);
        editor.set(file.resources().getFirst(), "/spec", "sig", "new");
        return editor.edited();
    }

    /** A slash stands for a line break. */
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '`', textBlock = """
            spec:/  sig: old # why/x: 1            => spec:/  sig: "new" # why/x: 1
            spec:/  sig:/  size: 1                 => spec:/  size: 1/  sig: "new"
            spec:/  sig: | # why/    a/    b//x: 1 => spec:/  sig: "new" # why//x: 1
            spec:/  a:/  - no # 😀/# end           => spec:/  a:/  - "no" # 😀/  sig: "new"/# end
            spec: {a: 1.10, b: , size: 2}          => spec: {a: "1.10", size: 2, "sig": "new"}
            spec: {a: x, b: null}                  => spec: {a: x, "sig": "new"}
            spec:/  a: x/  b: ~                    => spec:/  a: x/  sig: "new"
            spec:/  a: x/  b: # later              => spec:/  a: x/  sig: "new"/  # later
            t: &t 2027-01-05/spec: {a: *t}         => t: &t "2027-01-05"/spec: {a: *t, "sig": "new"}
            {"spec": {/  "a": "x"/}}               => {"spec": {/  "a": "x",/  "sig": "new"/}}
            """)
    void onlyTheFieldsChange(String before, String after) {
        for (String newline : new String[] {"\n", "\r\n"}) {
            assertThat(edit(before.replace("/", newline) + newline).text())
                    .isEqualTo(after.replace("/", newline) + newline);
        }
    }

    @Test
    void aChangeThatWouldReachAnotherFieldIsRefused() {
        assertThatThrownBy(() -> edit("spec: &s {a: x}\nother: *s\n")).hasMessageContaining("no anchor or alias");
    }

    @Test
    void damagedTextIsEditedRightOrRefused() {
        var random = new Random(7);
        String good = "# c\nspec:\n  a: [off, 'b'] # d\n  e:\n  sig: >\n    x\n  f: {g: 1}\n  h:\n---\nz: 1\n";
        String marks = "\n\r :-#{}[],&*|\"'?";
        int edited = 0;
        for (int i = 0; i < 5000; i++) {
            int at = random.nextInt(good.length());
            String text = new StringBuilder(good)
                    .replace(at, at + random.nextInt(8), String.valueOf(marks.charAt(random.nextInt(marks.length()))))
                    .toString();
            try {
                assertThat(edit(text)
                                .resources()
                                .getFirst()
                                .tree()
                                .at("/spec/sig")
                                .asText())
                        .isEqualTo("new");
                edited++;
            } catch (RefusedException e) {
                assertThat(e).hasMessageStartingWith("f.yaml");
            }
        }
        assertThat(edited).isGreaterThan(500);
    }
}
