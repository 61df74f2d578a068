package dev.paddock.operator.inspector;

import dev.paddock.core.Names;
import dev.paddock.core.Reason;
import dev.paddock.operator.api.RunList;
import dev.paddock.operator.ledger.Listings.Position;
import dev.paddock.operator.ledger.Phase;
import dev.paddock.operator.ledger.RunRecord;
import dev.paddock.operator.ledger.Searches;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs from the ledger, newest first.
 *
 * @param orgs those that the viewer can choose from
 */
record RunsPage(
        List<Row> rows,
        List<String> orgs,
        boolean filtered,
        @Nullable Params older) {
    static final int SIZE = 50;

    private static final Instant NEVER = Instant.ofEpochMilli(Long.MAX_VALUE);
    private static final List<String> FILTERS =
            List.of("phase", "name", "manifest", "runner", "reason", "deadLetter", "last", "from", "until", "after");

    record Row(RunRecord run) {
        public RunRecord.Request request() {
            return run.request();
        }

        public @Nullable Duration took() {
            return run.finishedAt() == null ? null : Duration.between(run.createdAt(), run.finishedAt());
        }

        public boolean deadLetter() {
            return run.refusal() != null && run.refusal().reason() == Reason.MANIFEST_EXPIRED_WITH_GRACE_EXCEEDED;
        }
    }

    public List<String> phases() {
        return Stream.of(Phase.values()).map(Phase::toString).toList();
    }

    public List<Period> periods() {
        return List.of(Period.values());
    }

    static RunsPage of(Searches searches, List<String> orgs, Params here, Instant now) {
        Searches.Filter filter = filter(here, now);
        Position start = here.parsed("after", RunList::position).orElse(Position.START);
        List<String> chosen = here.text("org").isEmpty() ? orgs : List.of(here.text("org"));
        List<RunRecord> runs = RunList.newest(chosen, org -> searches.runs(org, filter, start, SIZE + 1), SIZE + 1);
        return new RunsPage(
                runs.stream().limit(SIZE).map(Row::new).toList(),
                orgs,
                FILTERS.stream().anyMatch(name -> !here.text(name).isEmpty()),
                runs.size() > SIZE ? here.with("after", RunList.cursor(runs.get(SIZE - 1))) : null);
    }

    private static Searches.Filter filter(Params here, Instant now) {
        Instant from = here.parsed("from", RunsPage::time).orElse(Instant.EPOCH);
        Instant lately = here.parsed("last", text -> now.minus(Names.parse(Period.class, text).length))
                .orElse(Instant.EPOCH);
        Optional<Reason> reason = here.parsed("deadLetter", _ -> Reason.MANIFEST_EXPIRED_WITH_GRACE_EXCEEDED)
                .or(() -> here.parsed("reason", text -> Names.parse(Reason.class, text)));
        return new Searches.Filter(
                here.parsed("phase", Phase::parse).orElse(null),
                here.parsed("name", text -> text.toLowerCase(Locale.ROOT)).orElse(null),
                here.parsed("manifest", text -> text.toLowerCase(Locale.ROOT)).orElse(null),
                here.parsed("runner", RunsPage::runnerHash).orElse(null),
                reason.orElse(null),
                from.isAfter(lately) ? from : lately,
                here.parsed("until", RunsPage::time).orElse(NEVER));
    }

    /** As people have it at hand: whole, as an image's reference, or as short as the pages show it. */
    private static String runnerHash(String text) {
        String digits = text.toLowerCase(Locale.ROOT).replaceFirst("^(.*@)?sha256:", "");
        if (!digits.matches("[0-9a-f]{%d,64}".formatted(Words.SHORT_HASH))) {
            throw new IllegalArgumentException(
                    "give the image's digest, or at least its first %d digits".formatted(Words.SHORT_HASH));
        }
        return "sha256:" + digits;
    }

    private static Instant time(String text) {
        try {
            return LocalDateTime.parse(text.matches("[0-9]{4}-.*") ? text : "").toInstant(ZoneOffset.UTC);
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException("write a time in UTC, such as 2027-01-31T09:00", e);
        }
    }
}
