package dev.paddock.core.redact;

import com.fasterxml.jackson.core.JsonStreamContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The part of JSONPath that names fields: {@code $.a.b}, {@code $..a}, {@code $['a b']}, {@code [0]} and {@code [*]}. */
public final class FieldPath {
    private static final int MAX_STEPS = 32;
    private static final Pattern STEP = Pattern.compile("(?<deep>\\.(?=\\.))?(?:\\.(?:\\*|(?<name>[\\p{L}\\p{N}_@$-]+))"
            + "|\\.?\\[(?:\\*|(?<index>[0-9]{1,9})|'(?<single>[^'\\\\]+)'|\"(?<double>[^\"\\\\]+)\")])");

    /** A step with neither a name nor an index takes every child. */
    private record Step(boolean deep, Optional<String> name, Optional<Integer> index) {
        boolean takes(JsonStreamContext parent) {
            return name.map(n -> parent.inObject() && n.equals(parent.getCurrentName()))
                    .or(() -> index.map(i -> parent.inArray() && i == parent.getCurrentIndex()))
                    .orElse(true);
        }
    }

    private final List<Step> steps;

    private FieldPath(List<Step> steps) {
        this.steps = steps;
    }

    public static FieldPath parse(String text) {
        var steps = new ArrayList<Step>();
        Matcher step = STEP.matcher(text);
        int at = 1;
        while (text.startsWith("$") && step.region(at, text.length()).lookingAt()) {
            steps.add(new Step(
                    step.group("deep") != null,
                    Stream.of("name", "single", "double")
                            .flatMap(group -> Stream.ofNullable(step.group(group)))
                            .findAny(),
                    Optional.ofNullable(step.group("index")).map(Integer::valueOf)));
            at = step.end();
        }
        if (at != text.length() || steps.isEmpty() || steps.size() > MAX_STEPS) {
            throw new IllegalArgumentException(
                    "a path is $ and up to 32 steps, such as $..taxId, $.owner.name, $.items[*].iban or $['a b'][0]");
        }
        return new FieldPath(List.copyOf(steps));
    }

    /**
     * The steps that may come next after descending to a child. Bit {@code n} of a state says that the first {@code n}
     * steps have matched, so the root's state is 1.
     */
    long descend(long state, JsonStreamContext parent) {
        long next = 0;
        for (int i = 0; i < steps.size(); i++) {
            if ((state & 1L << i) != 0) {
                next |= (steps.get(i).deep() ? 1L << i : 0) | (steps.get(i).takes(parent) ? 2L << i : 0);
            }
        }
        return next;
    }

    boolean selects(long state) {
        return (state & 1L << steps.size()) != 0;
    }

    /** The last name in the path, or an empty string. */
    String lastName() {
        return steps.reversed().stream()
                .flatMap(step -> step.name().stream())
                .findFirst()
                .orElse("");
    }
}
