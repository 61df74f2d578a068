package dev.paddock.operator.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.operator.ledger.Listings;
import dev.paddock.operator.ledger.RunRecord;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists runs from the ledger, newest first. */
@Singleton
public final class RunList {
    private static final Comparator<RunRecord> NEWEST_FIRST = Comparator.comparing(RunRecord::createdAt)
            .thenComparing(run -> run.request().id())
            .reversed();

    private final Listings listings;

    RunList(Listings listings) {
        this.listings = listings;
    }

    byte[] page(
            List<String> orgs,
            @Nullable String runnerHash,
            @Nullable String since,
            @Nullable String after,
            @Nullable String limit) {
        int size = Query.limit(limit);
        Optional<Digest> runner =
                Optional.ofNullable(runnerHash).map(text -> Query.parsed("runnerHash", text, Digest::parse));
        Instant earliest = since == null ? Instant.EPOCH : Query.parsed("since", since, Manifest::instant);
        Listings.Position start =
                after == null ? Listings.Position.START : Query.parsed("after", after, RunList::position);
        return Pages.of(
                newest(orgs, org -> listings.runs(org, runner, earliest, start, size + 1), size + 1),
                size,
                RunList::summary,
                RunList::cursor);
    }

    /** Merges the Orgs' lists. */
    public static List<RunRecord> newest(List<String> orgs, Function<String, List<RunRecord>> runs, int limit) {
        List<RunRecord> newest = List.of();
        for (String org : orgs) {
            newest = Stream.concat(newest.stream(), runs.apply(org).stream())
                    .sorted(NEWEST_FIRST)
                    .limit(limit)
                    .toList();
        }
        return newest;
    }

    public static String cursor(RunRecord run) {
        return run.createdAt().toEpochMilli() + "_" + run.request().id();
    }

    /** Reads a {@link #cursor}. */
    public static Listings.Position position(String text) {
        if (!text.matches("[0-9]{1,16}_[-0-9a-z]+")) {
            throw new IllegalArgumentException("pass the next of the page before");
        }
        int split = text.indexOf('_');
        return new Listings.Position(Long.parseLong(text.substring(0, split)), text.substring(split + 1));
    }

    private static ObjectNode summary(RunRecord run) {
        RunRecord.Request request = run.request();
        ObjectNode summary = Json.object()
                .put("org", request.org())
                .put("name", request.name())
                .put("id", request.id())
                .put("manifest", request.manifest())
                .put("phase", run.phase().toString())
                .put("createdAt", run.createdAt().toString())
                .put("operationCount", run.operationCount())
                .put("artifactCount", run.artifactCount());
        Optional.ofNullable(request.requestedBy()).ifPresent(user -> summary.put("requestedBy", user));
        Optional.ofNullable(run.finishedAt()).ifPresent(time -> summary.put("finishedAt", time.toString()));
        Optional.ofNullable(run.refusal())
                .ifPresent(cause -> summary.put("reason", cause.reason().toString()));
        Optional.ofNullable(run.claim())
                .ifPresent(claim -> summary.put("runnerHash", claim.runnerHash().toString())
                        .put("manifestHash", claim.manifestHash().toString()));
        return summary;
    }
}
