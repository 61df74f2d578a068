package dev.paddock.core.policy;

import static dev.paddock.core.Reason.INVALID_REQUEST;
import static dev.paddock.core.Reason.POLICY_DENIED;

import com.fasterxml.jackson.databind.JsonNode;
import dev.cel.common.CelIssue;
import dev.cel.common.CelValidationException;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.values.CelByteString;
import dev.cel.common.values.NullValue;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelEvaluationListener;
import dev.cel.runtime.CelRuntime;
import dev.cel.runtime.CelVariableResolver;
import dev.paddock.core.RefusedException;
import dev.paddock.core.Text;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A compiled CEL expression over {@link Facts}: the {@code when} of a rule or of a standing grant. */
public final class Condition {
    /** About the number of characters that one evaluation may touch. */
    private static final long BUDGET = 32 << 20;

    private final CelRuntime.Program program;

    private Condition(CelRuntime.Program program) {
        this.program = program;
    }

    /** Refuses an expression as {@code invalid_request}, with the line and column of its first fault. */
    public static Condition compile(String cel) {
        return compile(cel, "the condition");
    }

    static Condition compile(String cel, String subject) {
        try {
            return new Condition(Language.compile(cel));
        } catch (CelValidationException e) {
            CelIssue issue = e.getErrors().getFirst();
            throw INVALID_REQUEST
                    .because("%s does not compile: line %d, column %d: %s"
                            .formatted(
                                    subject,
                                    Math.max(1, issue.getSourceLocation().getLine()),
                                    Math.max(0, issue.getSourceLocation().getColumn()) + 1,
                                    shown(issue.getMessage())))
                    .exception();
        } catch (CelEvaluationException e) {
            throw INVALID_REQUEST
                    .because("%s does not compile: %s".formatted(subject, shown(e.getMessage())))
                    .exception();
        }
    }

    /** Throws {@code policy_denied} when the expression fails, costs too much, or gives no boolean. */
    public boolean matches(Facts facts) {
        return matches(variables(facts));
    }

    boolean matches(CelVariableResolver variables) {
        var meter = new Meter();
        try {
            Object result = program.trace(variables, meter);
            meter.check();
            if (result instanceof Boolean matched) {
                return matched;
            }
            throw failure("it gave neither true nor false");
        } catch (CelEvaluationException e) {
            meter.check();
            // CEL's own message may quote a value, such as an operation's content, and the ledger must not hold that.
            throw failure(
                    switch (e.getErrorCode()) {
                        case ATTRIBUTE_NOT_FOUND, INDEX_OUT_OF_BOUNDS ->
                            "it reads a field or an element that this operation lacks; test op first, or use has()";
                        case OVERLOAD_NOT_FOUND -> "it applies a function or an operator to a value of another type";
                        case ITERATION_BUDGET_EXCEEDED ->
                            "its loops take more than " + Language.MAX_ITERATIONS + " steps";
                        default -> "CEL reports " + e.getErrorCode();
                    });
        }
    }

    static CelVariableResolver variables(Facts facts) {
        Map<String, Object> values = Map.of(
                "op", facts.operation().name(),
                "args", value(facts.operation().args()),
                "size", facts.size(),
                "manifest", facts.manifest(),
                "run.name", facts.runName(),
                "run.labels", facts.runLabels(),
                "run.requestedBy", facts.requestedBy(),
                "now", facts.now());
        return name -> Optional.ofNullable(values.get(name));
    }

    private static Object value(JsonNode node) {
        return switch (node.getNodeType()) {
            case OBJECT -> {
                var fields = new LinkedHashMap<String, Object>();
                node.forEachEntry((name, field) -> fields.put(name, value(field)));
                yield fields;
            }
            case ARRAY -> node.valueStream().map(Condition::value).toList();
            case BOOLEAN -> node.booleanValue();
            case NUMBER -> node.longValue();
            case STRING, BINARY -> node.asText();
            case NULL, MISSING, POJO -> NullValue.NULL_VALUE;
        };
    }

    private static String shown(@Nullable String message) {
        return Text.printable(Text.shortened(String.valueOf(message), 300));
    }

    private static RefusedException failure(String why) {
        return POLICY_DENIED.because(why).exception();
    }

    /** Charges each step by the size of its value, since a few steps can double a string or a list again and again. */
    private static final class Meter implements CelEvaluationListener {
        private long spent;

        @Override
        public void callback(CelExpr expression, Object value) {
            spent += switch (value) {
                case String text -> text.length();
                case CelByteString bytes -> bytes.size();
                case Collection<?> list -> 8L * list.size();
                case null, default -> 1;
            };
            check();
        }

        void check() {
            if (spent > BUDGET) {
                throw failure("it costs too much for an operation of this size");
            }
        }
    }
}
