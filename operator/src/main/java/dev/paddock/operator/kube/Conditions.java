package dev.paddock.operator.kube;

import static java.util.Objects.requireNonNullElse;

import dev.paddock.core.Refusal;
import dev.paddock.core.Text;
import dev.paddock.crds.Condition;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers the conditions of one status. One whose truth is unchanged keeps its transition time. */
public final class Conditions {
    private final List<Condition> before;
    private final List<Condition> gathered = new ArrayList<>();
    private final long generation;
    private final String now;

    public Conditions(@Nullable List<Condition> before, long generation, Instant now) {
        this.before = requireNonNullElse(before, List.of());
        this.generation = generation;
        this.now = now.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    public Conditions set(String type, boolean holds, String reason, String message) {
        String status = holds ? "True" : "False";
        String since = before.stream()
                .filter(old -> type.equals(old.type()) && status.equals(old.status()))
                .map(Condition::lastTransitionTime)
                .findAny()
                .orElse(now);
        gathered.add(new Condition(type, status, reason, Text.shortened(message, 2048), generation, since));
        return this;
    }

    public Conditions set(String type, boolean holds, Refusal refusal) {
        return set(type, holds, refusal.reason().camelCase(), refusal.message());
    }

    /** Whether the condition says something that the resource didn't say before. */
    public boolean isNews(Condition condition) {
        return before.stream()
                .noneMatch(old -> condition.type().equals(old.type())
                        && condition.reason().equals(old.reason()));
    }

    public List<Condition> list() {
        return List.copyOf(gathered);
    }
}
