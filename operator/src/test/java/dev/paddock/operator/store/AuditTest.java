package dev.paddock.operator.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.ledger.Chain;
import dev.paddock.core.receipt.Keyring;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.assertj.core.api.ThrowableAssertAlternative;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every way to tamper with an export: a first line, a tombstone, and three runs of a receipt and six events each. */
class AuditTest {
    private static List<String> export;
    private static List<String> foreign;
    private static String keys;

    @BeforeAll
    static void exportThreeRuns(@TempDir Path folder) throws IOException {
        try (Store store = Store.embedded(folder)) {
            for (String org : List.of("acme", "other")) {
                store.run(org, "erased", "");
                store.shredder.erase(org, "ada");
                List.of("a", "b", "c").forEach(name -> store.run(org, name, ""));
                store.keys.updateAndGet(Keyring.generate()::succeeding);
            }
            export = store.export("acme").lines().toList();
            foreign = store.export("other").lines().toList();
            keys = store.keys.get().pem();
        }
    }

    @Test
    void untouchedExportVerifiesAcrossAChangeOfKeysAndWithNoOtherKey() {
        assertThat(Store.audit(export, keys.replace("\n", "\r\n")))
                .extracting("runs", "events")
                .containsExactly(3L, 18L);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Store.audit(export, Keyring.generate().pem()))
                .withMessageContaining("none of the given keys");
    }

    @Test
    void anyLineThatIsDroppedDoubledMovedChangedOrReplacedShows() {
        for (int line = 1; line < export.size(); line++) {
            int at = line;
            refused(lines -> lines.remove(at));
            refused(lines -> lines.add(at, lines.get(at)));
            refused(lines -> Collections.swap(lines, at - 1, at));
            refused(lines -> lines.set(at, foreign.get(at)));
            refused(lines -> lines.set(
                    at,
                    lines.get(at).replace("\"acme\"", "\"acne\"").replace("\"payload\":\"eyJ", "\"payload\":\"eyK")));
            refused(lines -> lines.subList(at, lines.size()).clear());
        }
    }

    @Test
    void wholeRunMissingShowsEvenAtTheEnd() {
        for (int first : List.of(2, 9, 16)) {
            refused(lines -> lines.subList(first, first + 7).clear()).withMessageContaining("a run is missing");
        }
    }

    @Test
    void eventsThatAreHashedAnewAfterAChangeShow() {
        refused(lines -> {
                    Chain chain = Chain.EMPTY;
                    for (int at = 3; at < 9; at++) {
                        ObjectNode event =
                                Json.read(lines.get(at), ObjectNode.class).put("requestedBy", "eve");
                        chain = chain.append(event);
                        lines.set(at, event.toString());
                    }
                })
                .withMessageContaining("rewritten");
    }

    private static ThrowableAssertAlternative<IllegalArgumentException> refused(Consumer<List<String>> tampering) {
        var lines = new ArrayList<>(export);
        tampering.accept(lines);
        return assertThatIllegalArgumentException().isThrownBy(() -> Store.audit(lines, keys));
    }
}
