package dev.paddock.operator.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.core.Json;
import dev.paddock.core.Reason;
import dev.paddock.core.ledger.EventType;
import dev.paddock.operator.ledger.Listings.Position;
import dev.paddock.operator.ledger.Phase;
import dev.paddock.operator.ledger.Postgres;
import dev.paddock.operator.ledger.RunRecord;
import dev.paddock.operator.ledger.Searches;
import dev.paddock.operator.ledger.Searches.Filter;
import dev.paddock.operator.ledger.Searches.Outline;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(strings = {"SQLite", "PostgreSQL"})
class SearchesTest {
    private static final Instant START = Instant.parse("2027-01-01T00:00:00Z");
    private static final Instant END = START.plus(Duration.ofDays(1));

    @Parameter
    String engine;

    @AutoClose
    private Store store;

    private Searches searches;

    @BeforeEach
    void open(@TempDir Path folder) throws IOException {
        store = engine.equals("SQLite")
                ? Store.embedded(folder)
                : new Store(
                        new Postgres(
                                Servers.url(Servers.newSchema(), Servers.POSTGRES_PORT), "paddock", Servers.SECRET),
                        folder,
                        Optional.empty());
        searches = new Searches(store.database);
    }

    @Test
    void eachFilterNarrowsTheRuns() {
        store.run("acme", "done", "");
        store.run("other", "foreign", "");
        store.pass(Duration.ofMinutes(1));
        reject("rejected");
        store.pass(Duration.ofMinutes(1));
        store.start("acme", "live");
        String runner = Store.hash("runner").toString();

        assertThat(names(new Filter(null, null, "toolbox", null, null, START, END)))
                .containsExactly("live", "rejected", "done");
        assertThat(names(new Filter(null, null, "browser", null, null, START, END)))
                .isEmpty();
        assertThat(names(new Filter(Phase.RUNNING, null, null, null, null, START, END)))
                .containsExactly("live");
        assertThat(names(new Filter(null, "done", null, null, null, START, END)))
                .containsExactly("done");
        assertThat(names(new Filter(null, null, null, null, Reason.MANIFEST_EXPIRED, START, END)))
                .containsExactly("rejected");
        assertThat(names(new Filter(null, null, null, null, null, START.plusSeconds(60), START.plusSeconds(120))))
                .containsExactly("rejected");
        for (String hash : List.of(runner, runner.substring(0, 19))) {
            assertThat(names(new Filter(null, null, null, hash, null, START, END)))
                    .containsExactly("live", "done");
        }
        assertThat(names(new Filter(null, null, null, "sha256:000000000000", null, START, END)))
                .isEmpty();
    }

    @Test
    void pagesOfRunsFromOneMillisecondMissNone() {
        List.of("a", "b", "c").forEach(name -> store.start("acme", name));
        var any = new Filter(null, null, null, null, null, START, END);
        List<RunRecord> all = searches.runs("acme", any, Position.START, 10);

        var second = new Position(START.toEpochMilli(), all.getFirst().request().id());
        assertThat(searches.runs("acme", any, second, 10)).hasSize(2).isEqualTo(all.subList(1, 3));
    }

    @Test
    void operationsComeInPagesWithTheirOwnEntries() {
        RunRecord.Request run = store.start("acme", "a");
        List.of("op-1", "op-2", "op-3").forEach(id -> store.operate(run, id, id));

        List<Outline> last = searches.operationsBefore(run, Long.MAX_VALUE, 2);

        assertThat(last).extracting(Outline::id).containsExactly("op-2", "op-3");
        assertThat(last.getFirst().entries())
                .extracting(entry -> entry.path("operationId").asText())
                .hasSize(5)
                .containsOnly("op-2");
        assertThat(last.getFirst().outcome()).contains(Json.object().put("status", "ok"));
        assertThat(searches.operationsAfter(
                        run, searches.sequenceOf(run, "op-1").orElseThrow(), 1))
                .containsExactly(last.getFirst());
        assertThat(searches.chain(run).length()).isEqualTo(store.entries(run).size());
    }

    @Test
    void findsWhatWaitsAndWhatWasDenied() {
        RunRecord.Request run = store.start("acme", "a");
        store.operate(run, "op-1", "");
        store.ledger.write(run.id(), writer -> {
            writer.append(EventType.CAPABILITY_REQUESTED, Store.about("op-2"));
            writer.request("op-2", Store.hash("op-2"), null);
            writer.awaitApproval("op-2", "grant");
        });
        reject("old");
        store.pass(Duration.ofHours(1));
        reject("new");

        assertThat(searches.unfinished()).isEqualTo(Map.of("acme", Map.of(Phase.AWAITING_APPROVAL, 1L)));
        assertThat(searches.waiting("acme")).extracting("operationId").containsExactly("op-2");
        assertThat(searches.denials("acme", START, 10)).extracting("run").containsExactly("new", "old");
        assertThat(searches.denials("acme", START.plusSeconds(1), 10))
                .extracting("reason")
                .containsExactly("manifest_expired");
    }

    private void reject(String name) {
        store.ledger.write(
                store.ledger.open(Store.request("acme", name, null)).request().id(),
                writer -> writer.finish(Phase.REJECTED, Reason.MANIFEST_EXPIRED.because("expired"), Json.object()));
    }

    private List<String> names(Filter filter) {
        return searches.runs("acme", filter, Position.START, 10).stream()
                .map(run -> run.request().name())
                .toList();
    }
}
