package dev.paddock.core.policy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.RefusedException;
import dev.paddock.core.manifest.NetworkMode;
import dev.paddock.core.operation.Operation.ExecArgv;
import dev.paddock.core.operation.WorkspacePath;
import dev.paddock.core.policy.Decision.Allow;
import dev.paddock.core.policy.Decision.Deny;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PolicyTest {
    private static final Facts OFFLINE = exec(NetworkMode.OFF, "private words");
    private static final Facts ONLINE = exec(NetworkMode.PROXY_ONLY, "");

    @Test
    void withoutRulesOnlyRiskyKindsNeedApproval() {
        Policy empty = Policy.compile(Json.object().path("absent"));
        assertThat(empty.decide(OFFLINE)).isEqualTo(new Allow(null));
        assertThat(empty.decide(ONLINE).effect()).isEqualTo(Effect.REQUIRE_APPROVAL);
        assertThat(policy("Allow", "true").decide(ONLINE)).isEqualTo(new Allow("r0"));
    }

    @Test
    void denyBeatsApprovalBeatsAllowInAnyOrder() {
        assertThat(policy("Allow", "true", "RequireApproval", "true", "Deny", "true")
                        .decide(OFFLINE))
                .isEqualTo(new Deny("r2", "rule r2 denies this operation"));
        assertThat(policy("Allow", "true", "RequireApproval", "true", "Deny", "false")
                        .decide(OFFLINE)
                        .rule())
                .isEqualTo("r1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "op == 'exec_argv' && args.argv[0] == 'python' && args.network == 'off' && args.cwd == '.'",
                "size == 7 && size < 7.5 && size(args.argv) == 2 && args.timeoutMs > 999",
                "manifest == 'toolbox' && run.name == 'nightly' && run.requestedBy == 'ada'",
                "run.labels.team == 'books' && has(run.labels.team) && !('x' in run.labels)",
                "run.labels[?'x'].orValue('none') == 'none' && !has(args.path)",
                "now > timestamp('2027-01-01T00:00:00Z') && now.getHours('Europe/Berlin') == 13",
                "args.argv.exists(a, a.matches('^[a-z]+[.]py$')) && matches(op, 'argv')",
                "args.stdin.upperAscii().split(' ')[1] == 'WORDS'"
            })
    void rulesSeeTheDocumentedVariables(String when) {
        assertThat(Condition.compile(when).matches(OFFLINE)).isTrue();
        assertThat(Condition.compile("!(" + when + ")").matches(OFFLINE)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"args.path == 'x'", "args.argv[5] == 'x'", "args.stdin", "int(args.stdin) > 0"})
    void aRuleThatFailsDeniesWhateverItsEffectAndQuotesNoContent(String when) {
        assertThat(policy("RequireApproval", "true", "Allow", when).decide(OFFLINE))
                .isInstanceOfSatisfying(Deny.class, deny -> {
                    assertThat(deny.rule()).isEqualTo("r1");
                    assertThat(deny.message())
                            .contains("could not be evaluated")
                            .doesNotContain("private");
                });
    }

    @Test
    void costIsBounded() {
        String doubling = "[args.stdin]" + ".map(x, x + x)".repeat(40) + ".size() == 1 || true";
        String ten = "[0,1,2,3,4,5,6,7,8,9]";
        String loops = (ten + ".all(x, ").repeat(9) + "true" + ")".repeat(9);
        assertThatThrownBy(() -> Condition.compile(doubling).matches(OFFLINE)).hasMessageContaining("costs too much");
        assertThatThrownBy(() -> Condition.compile(loops).matches(OFFLINE)).hasMessageContaining("10000 steps");
        assertThat(Condition.compile("args.stdin.contains('y')").matches(exec(NetworkMode.OFF, "x".repeat(4 << 20))))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            op == 'a' && sise > 1                  | line 1, column 14: undeclared reference to 'sise'
            op ==                                  | line 1, column 6
            size                                   | expected type 'bool'
            run.nmae == 'x'                        | undeclared reference
            op.matches('(')                        | column 12: it is not an RE2 pattern
            op.matches(args.stdin)                 | must be written out
            op.matches('((a{999}){999}){999}')     | too large
            now > timestamp('yesterday')           | timestamp
            """)
    void aRuleThatDoesNotCompileIsNamedWithItsPosition(String when, String message) {
        assertThatThrownBy(() -> policy("Allow", "true", "Deny", when))
                .isInstanceOf(RefusedException.class)
                .hasMessageContainingAll("rule r1 (spec.policy.rules[1].when)", message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {"rule": []}                                                        | unknown field "spec.policy.rule"
            {"rules": [{"name": "a", "when": true, "effect": "Deny"}]}          | put it in quotes
            {"rules": [{"name": "a", "when": "true", "effect": "deny"}]}        | Deny, RequireApproval, Allow
            {"privateRanges": ["10.0.0.1"]}                                     | privateRanges[0]
            {"redactPatterns": ["(?<=a)b"]}                                     | not an RE2 pattern
            {"tools": [{"name": "a", "url": "ftp://a"}]}                        | tools[0].url
            {"tools": [{"name": "a", "url": "https://a", "redact": ["taxId"]}]} | tools[0].redact[0]
            {"tools": [{"name": "a", "url": "https://a", "caBundle": "x"}]}     | certificates as PEM
            {"tools": [{"name": "a", "url": "https://a", "credential": {}}]}    | exactly one of
            {"tools": [{"name": "a", "url": "https://a"}, {"name": "a", "url": "https://b"}]} | twice
            """)
    void aFaultyPolicyIsRefusedWithTheField(String policy, String message) {
        assertThatThrownBy(() -> Policy.compile(Json.read(policy))).hasMessageContaining(message);
    }

    private static Policy policy(String... effectsAndConditions) {
        ObjectNode policy = Json.object();
        for (int i = 0; i < effectsAndConditions.length; i += 2) {
            policy.withArray("rules")
                    .addObject()
                    .put("name", "r" + i / 2)
                    .put("effect", effectsAndConditions[i])
                    .put("when", effectsAndConditions[i + 1]);
        }
        return Policy.compile(policy);
    }

    private static Facts exec(NetworkMode network, String stdin) {
        return new Facts(
                new ExecArgv(List.of("python", "job.py"), WorkspacePath.ROOT, stdin, network, List.of(), 1000, 1000),
                7,
                "toolbox",
                "nightly",
                Map.of("team", "books"),
                "ada",
                Instant.parse("2027-01-05T12:00:00Z"));
    }
}
