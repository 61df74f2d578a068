package dev.paddock.core.policy;

import static dev.paddock.core.Reason.INVALID_REQUEST;
import static dev.paddock.core.Reason.TOOL_NOT_ALLOWED;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.re2j.Pattern;
import dev.paddock.core.Fields;
import dev.paddock.core.Json;
import dev.paddock.core.Names;
import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.core.Text;
import dev.paddock.core.manifest.NetworkMode;
import dev.paddock.core.net.AddressGuard;
import dev.paddock.core.net.AddressRange;
import dev.paddock.core.net.ToolPath;
import dev.paddock.core.operation.HttpRequest;
import dev.paddock.core.operation.Operation;
import dev.paddock.core.operation.Operation.ArtifactList;
import dev.paddock.core.operation.Operation.ArtifactRead;
import dev.paddock.core.operation.Operation.ArtifactWrite;
import dev.paddock.core.operation.Operation.BrowserStep;
import dev.paddock.core.operation.Operation.ExecArgv;
import dev.paddock.core.policy.Decision.Allow;
import dev.paddock.core.policy.Decision.Deny;
import dev.paddock.core.policy.Decision.RequireApproval;
import dev.paddock.core.redact.Redactor;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** An Org's {@code spec.policy}, compiled. */
public final class Policy {
    public static final int MAX_RULES = 500;
    public static final int MAX_TOOLS = 100;

    private record Rule(String name, Condition when, Effect effect, Optional<String> message) {
        static Rule read(JsonNode tree, String path) {
            var fields = new Fields(tree, path, "name", "when", "effect", "message");
            String name = fields.text("name");
            return new Rule(
                    name,
                    Condition.compile(fields.text("when"), "rule %s (%s.when)".formatted(Text.printable(name), path)),
                    fields.parsed("effect", Effect::parse),
                    fields.optionalText("message"));
        }

        Decision decision() {
            return switch (effect) {
                case DENY -> new Deny(name, explained("denies this operation"));
                case REQUIRE_APPROVAL -> new RequireApproval(name, explained("requires approval"));
                case ALLOW -> new Allow(name);
            };
        }

        String explained(String what) {
            return Text.printable("rule %s %s%s"
                    .formatted(name, what, message.map(text -> ": " + text).orElse("")));
        }
    }

    /** Denials come first, so the first rule that matches is the one that wins. */
    private final List<Rule> rules;

    private final List<Tool> tools;
    private final AddressGuard guard;
    private final List<Pattern> redactPatterns;

    private Policy(Fields fields) {
        rules = unique("rules", fields.objects("rules", MAX_RULES, Rule::read), Rule::name).stream()
                .sorted(Comparator.comparing(Rule::effect))
                .toList();
        tools = unique("tools", fields.objects("tools", MAX_TOOLS, Tool::read), Tool::name);
        guard = new AddressGuard(fields.list("privateRanges", AddressRange::parse));
        redactPatterns = fields.list("redactPatterns", Patterns::compile);
    }

    /** Compiles a policy, which may be absent, or refuses it as {@code invalid_request}. */
    public static Policy compile(JsonNode specPolicy) {
        return new Policy(new Fields(
                specPolicy.isMissingNode() || specPolicy.isNull() ? Json.object() : specPolicy,
                "spec.policy",
                "rules",
                "tools",
                "privateRanges",
                "redactPatterns"));
    }

    /** Why the limits of the Org's tools rule an operation out, if they do. No rule lifts them. */
    public Optional<Refusal> refusal(Operation operation) {
        if (!(operation instanceof HttpRequest request) || !request.callsTool()) {
            return Optional.empty();
        }
        Optional<Tool> tool = tool(request.profile());
        return tool.isEmpty()
                ? Optional.of(TOOL_NOT_ALLOWED.because("the Org has no tool %s; it has %s"
                        .formatted(
                                Text.quoted(request.profile()),
                                Names.listed(tools.stream().map(Tool::name).toList()))))
                : tool.get()
                        .refusal(
                                request.method(),
                                ToolPath.parse(request.path()),
                                request.headers().keySet());
    }

    public Decision decide(Facts facts) {
        Decision decision = byRules(facts);
        return decision instanceof Allow && facts.operation() instanceof BrowserStep step && step.requiresApproval()
                ? new RequireApproval(null, "the operation asks for approval")
                : decision;
    }

    /** Every rule is tried unless one denies, since a rule that fails to evaluate denies whatever its effect. */
    private Decision byRules(Facts facts) {
        if (rules.isEmpty()) {
            return byDefault(facts.operation());
        }
        var variables = Condition.variables(facts);
        Rule winner = null;
        for (Rule rule : rules) {
            try {
                if (rule.when().matches(variables) && winner == null) {
                    winner = rule;
                    if (rule.effect() == Effect.DENY) {
                        break;
                    }
                }
            } catch (RefusedException e) {
                return new Deny(
                        rule.name(),
                        "rule %s could not be evaluated, which denies: %s"
                                .formatted(Text.printable(rule.name()), e.getMessage()));
            }
        }
        return winner == null ? byDefault(facts.operation()) : winner.decision();
    }

    public List<Tool> tools() {
        return tools;
    }

    public Optional<Tool> tool(String name) {
        return tools.stream().filter(tool -> tool.name().equals(name)).findAny();
    }

    /** Every Secret that a tool names. */
    public List<SecretKeyRef> secrets() {
        return tools.stream()
                .flatMap(tool -> tool.credential().stream())
                .flatMap(credential -> credential.secrets().stream())
                .distinct()
                .toList();
    }

    public AddressGuard guard() {
        return guard;
    }

    /** Hides these credentials and the policy's {@code redactPatterns}. It is worth keeping while they stay the same. */
    public Redactor redactor(Collection<String> credentials) {
        return credentials.isEmpty() && redactPatterns.isEmpty()
                ? Redactor.NONE
                : Redactor.of(credentials, redactPatterns);
    }

    private static Decision byDefault(Operation operation) {
        return risk(operation)
                .<Decision>map(risk -> new RequireApproval(null, risk + " needs approval unless a rule allows it"))
                .orElseGet(() -> new Allow(null));
    }

    private static Optional<String> risk(Operation operation) {
        return switch (operation) {
            case ArtifactRead _, ArtifactWrite _, ArtifactList _ -> Optional.empty();
            case ExecArgv exec ->
                Optional.of("a command with network access").filter(_ -> exec.network() != NetworkMode.OFF);
            case HttpRequest request ->
                Optional.of("a " + request.method() + " request")
                        .filter(_ -> request.method().writes());
            case BrowserStep step ->
                Optional.of("the browser action " + step.action())
                        .filter(_ -> step.action().acts());
        };
    }

    private static <T> List<T> unique(String field, List<T> items, Function<T, String> name) {
        var seen = new HashSet<String>();
        for (T item : items) {
            if (!seen.add(name.apply(item))) {
                throw INVALID_REQUEST
                        .because("spec.policy.%s has the name %s twice".formatted(field, Text.quoted(name.apply(item))))
                        .exception();
            }
        }
        return items;
    }
}
