package dev.paddock.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DigestTest {
    /** The first example of FIPS 180-2. */
    private static final String ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

    @Test
    void isSha256WrittenWithItsPrefix() throws Exception {
        Digest digest = Digest.of("abc".getBytes(UTF_8));

        assertThat(digest).hasToString("sha256:" + ABC);
        assertThat(digest.abbreviated()).isEqualTo("ba7816bf8f01");
        assertThat(Json.bytes(digest)).asString(UTF_8).isEqualTo("\"sha256:" + ABC + "\"");
        assertThat(Json.MAPPER.readValue(Json.bytes(digest), Digest.class)).isEqualTo(digest);
    }

    @Test
    void hasOneSpelling() {
        for (String text : List.of(
                "",
                ABC,
                "SHA256:" + ABC,
                "sha512:" + ABC,
                "sha256:" + ABC.toUpperCase(Locale.ROOT),
                "sha256:" + ABC + "\n",
                "sha256:" + ABC + "0",
                "sha256:" + ABC.substring(1),
                "sha256:../" + ABC.substring(3))) {
            assertThatIllegalArgumentException().as(text).isThrownBy(() -> Digest.parse(text));
        }
    }

    @Test
    void hashingInPiecesEqualsHashingAtOnce() {
        var random = new Random(1);
        for (int round = 0; round < 200; round++) {
            byte[] bytes = new byte[random.nextInt(300)];
            random.nextBytes(bytes);
            int cut = random.nextInt(bytes.length + 1);
            var hasher = Digest.hasher();
            hasher.update(bytes, 0, cut);
            hasher.update(bytes, cut, bytes.length - cut);

            Digest whole = Digest.of(bytes);
            assertThat(Digest.of(hasher)).isEqualTo(whole).isEqualTo(Digest.parse(whole.toString()));
            assertThat(whole.bytes()).isEqualTo(Digest.hasher().digest(bytes));
        }
    }
}
