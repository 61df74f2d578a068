package dev.paddock.operator.inspector;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Json;
import dev.paddock.core.Refusal;
import dev.paddock.core.ledger.EventType;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.ledger.Phase;
import dev.paddock.operator.ledger.RunRecord;
import dev.paddock.operator.ledger.Searches;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One run: what it did, why it ended or waits, and where it came from.
 *
 * @param cause why it waits for a pod, or ended as it did
 * @param culprit the operation that ended it, or that it waits for
 * @param deleted whether its SandboxRun is gone
 * @param tab one of {@link Operations}, {@link Artifacts} and {@link Events}
 */
record RunPage(
        RunsPage.Row row,
        @Nullable Refusal cause,
        @Nullable Step culprit,
        boolean deleted,
        Provenance provenance,
        Tab tab) {
    private static final int PAGE = 100;

    /** The entries about the runner are among a run's first. */
    private static final int OPENING_ENTRIES = 16;

    /** Each is named after its template. */
    sealed interface Tab {
        String name();
    }

    record Operations(Timeline timeline, @Nullable Detail opened) implements Tab {
        @Override
        public String name() {
            return "timeline";
        }
    }

    record Artifacts(List<File> files, @Nullable Long later) implements Tab {
        @Override
        public String name() {
            return "artifacts";
        }
    }

    record Events(List<Entry> entries, @Nullable Long later) implements Tab {
        @Override
        public String name() {
            return "events";
        }
    }

    /** The entries that say so. All are null for a run that never had a pod. */
    record Provenance(
            @Nullable Entry manifest,
            @Nullable Entry runner,
            @Nullable Entry danger) {}

    public RunRecord run() {
        return row.run();
    }

    public RunRecord.Request request() {
        return row.request();
    }

    /** {@code page} is one that takes a run. */
    public Params link(String page) {
        return Params.of(page)
                .with("org", request().org())
                .with("run", request().id());
    }

    static RunPage of(
            Ledger ledger,
            Searches searches,
            RunRecord run,
            Optional<Refusal> waiting,
            boolean deleted,
            Params here,
            Instant now) {
        RunRecord.Request request = run.request();
        Optional<Step> culprit = culprit(searches, run, now);
        Tab tab = switch (here.text("tab")) {
            case "artifacts" -> artifacts(ledger, request, here.number("after").orElse(0L));
            case "events" -> events(ledger, request, here.number("after").orElse(0L));
            default -> {
                Timeline timeline = Timeline.of(searches, request, here, now);
                String wanted =
                        here.text("op").isEmpty() ? culprit.map(Step::id).orElse("") : here.text("op");
                yield new Operations(
                        timeline,
                        timeline.bars().stream()
                                .filter(bar -> bar.step().id().equals(wanted))
                                .findAny()
                                .map(bar -> Detail.of(ledger, request, bar.step()))
                                .orElse(null));
            }
        };
        return new RunPage(
                new RunsPage.Row(run),
                Optional.ofNullable(run.refusal()).or(() -> waiting).orElse(null),
                culprit.orElse(null),
                deleted,
                provenance(ledger, request),
                tab);
    }

    private static Optional<Step> culprit(Searches searches, RunRecord run, Instant now) {
        Refusal refusal = run.refusal();
        if (refusal == null && run.phase() != Phase.AWAITING_APPROVAL) {
            return Optional.empty();
        }
        return searches.operationsBefore(run.request(), Long.MAX_VALUE, 1).stream()
                .map(last -> new Step(last, now))
                .flatMap(last -> last.parent().isEmpty()
                        ? Optional.of(last).stream()
                        : step(searches, run.request(), last.parent(), now).stream())
                .filter(last -> refusal == null
                        || last.outcome("reason").equals(refusal.reason().toString()))
                .findAny();
    }

    static Optional<Step> step(Searches searches, RunRecord.Request run, String id, Instant now) {
        return searches.sequenceOf(run, id)
                .flatMap(sequence ->
                        searches.operationsAfter(run, sequence - 1, 1).stream().findAny())
                .map(outline -> new Step(outline, now));
    }

    private static Artifacts artifacts(Ledger ledger, RunRecord.Request run, long after) {
        var rows = List.copyOf(ledger.artifacts(run.id(), after, PAGE + 1).entrySet());
        return new Artifacts(
                rows.stream()
                        .limit(PAGE)
                        .map(Map.Entry::getValue)
                        .map(artifact -> File.of(run, artifact))
                        .toList(),
                rows.size() > PAGE ? rows.get(PAGE - 1).getKey() : null);
    }

    private static Events events(Ledger ledger, RunRecord.Request run, long after) {
        List<String> rows = ledger.entries(run.id(), after, PAGE + 1);
        return new Events(
                rows.stream().limit(PAGE).map(Json::read).map(Entry::new).toList(),
                rows.size() > PAGE ? after + PAGE : null);
    }

    private static Provenance provenance(Ledger ledger, RunRecord.Request run) {
        List<JsonNode> opening = ledger.entries(run.id(), 0, OPENING_ENTRIES).stream()
                .map(Json::read)
                .toList();
        return new Provenance(
                first(opening, EventType.RUNNER_MANIFEST_LOADED),
                first(opening, EventType.RUNNER_SELECTED),
                first(opening, EventType.SANDBOX_DANGER));
    }

    private static @Nullable Entry first(List<JsonNode> entries, EventType type) {
        return entries.stream()
                .filter(entry -> Entry.is(entry, type))
                .findFirst()
                .map(Entry::new)
                .orElse(null);
    }
}
