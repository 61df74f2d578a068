package dev.paddock.operator.inspector;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.paddock.core.Text;
import dev.paddock.core.ledger.EventType;
import dev.paddock.operator.ledger.Searches.Outline;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a timeline says of one operation. A text that doesn't apply is empty. */
record Step(Outline outline, Instant now) {
    private static final int MAX_SUMMARY_BYTES = 200;

    public String id() {
        return outline.id();
    }

    public long sequence() {
        return outline.sequence();
    }

    public String op() {
        return request().path("op").asText();
    }

    /** The command whose child made this call. */
    public String parent() {
        return request().path("parentOperationId").asText();
    }

    /** One of ok, failed, denied, waiting and running. */
    public String status() {
        return outline.outcome()
                .map(outcome -> outcome.path("status").asText())
                .orElse(started().isPresent() ? "running" : "waiting");
    }

    /** A field of the result, such as its reason. */
    public String outcome(String field) {
        return outline.outcome().map(outcome -> outcome.path(field).asText()).orElse("");
    }

    /** One of allowed, approved and denied. */
    public String decision() {
        return verdict().path("decision").asText();
    }

    public String approver() {
        return verdict().path("decidedBy").asText();
    }

    public boolean standing() {
        return verdict().path("standing").asBoolean();
    }

    public String rule() {
        return ofDecision("rule");
    }

    public String grant() {
        return ofDecision("grant");
    }

    public Instant requested() {
        return time(request());
    }

    /** How long a person took, once they have. */
    public @Nullable Duration waited() {
        JsonNode asked = entry(EventType.APPROVAL_REQUESTED);
        return asked.isMissingNode() || verdict().isMissingNode()
                ? null
                : Duration.between(time(asked), time(verdict()));
    }

    public Duration duration() {
        return outline.outcome()
                .map(outcome -> Duration.ofMillis(outcome.path("durationMs").asLong()))
                .or(() -> started().map(start -> Duration.between(start, now)))
                .filter(Duration::isPositive)
                .orElse(Duration.ZERO);
    }

    public boolean ran() {
        return started().isPresent();
    }

    /** The gist of its arguments, in one line. */
    public String summary() {
        JsonNode args = arguments();
        Stream<String> words = args.path("argv").isArray()
                ? args.path("argv").valueStream().map(word -> quoted(word.asText()))
                : Stream.of("action", "method", "profile", "url", "path", "selector")
                        .map(name -> args.path(name).asText(""))
                        .filter(word -> !word.isEmpty());
        return Text.shortened(words.collect(Collectors.joining(" ")).replaceAll("\\s+", " "), MAX_SUMMARY_BYTES);
    }

    Optional<Instant> started() {
        return Optional.of(entry(EventType.EXEC_STARTED))
                .filter(JsonNode::isObject)
                .map(Step::time);
    }

    JsonNode arguments() {
        return request().path("args");
    }

    private static String quoted(String word) {
        return word.isEmpty() || word.chars().anyMatch(Character::isWhitespace) ? '\'' + word + '\'' : word;
    }

    private String ofDecision(String field) {
        return verdict()
                .path(field)
                .asText(entry(EventType.APPROVAL_REQUESTED).path(field).asText());
    }

    private JsonNode request() {
        return outline.entries().getFirst();
    }

    private JsonNode verdict() {
        JsonNode granted = entry(EventType.CAPABILITY_GRANTED);
        return granted.isMissingNode() ? entry(EventType.CAPABILITY_DENIED) : granted;
    }

    private JsonNode entry(EventType type) {
        return outline.entries().stream()
                .filter(entry -> Entry.is(entry, type))
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    private static Instant time(JsonNode entry) {
        return new Entry(entry).time();
    }
}
