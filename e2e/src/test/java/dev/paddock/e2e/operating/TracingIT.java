package dev.paddock.e2e.operating;

import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.python;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Upstream;
import dev.paddock.e2e.harness.User;
import dev.paddock.e2e.harness.Witness;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

@DisruptiveTest
class TracingIT {
    private static final String FIRST = "a".repeat(32);
    private static final String SECOND = "b".repeat(32);
    private static final String CALLER = "c".repeat(16);

    @Test
    void spansContinueTheCallersTraces(TestOrg org, Upstream upstream, Witness witness) throws IOException {
        upstream.equip(org, Upstream.FREE_COMMANDS, "", upstream.tool(org, "books", "methods: [GET]"));
        Resource agent = org.serviceAccount("paddock-agent");
        User.of(agent).awaitRight("create", "sandboxruns.paddock.dev", org.namespace());
        String token = TestOrg.token(agent, "paddock");
        String runs = Env.get("PADDOCK_URL") + "/v1/orgs/" + org.name() + "/runs";
        var command = python(Upstream.PROXY_CLIENT + "call('/books/any')", "{network: proxy-only, tools: [books]}");
        var run = org.runObject("{interactive: true, sandboxModes: [network-proxy-only]}", command);
        String path = runs + "/" + run.at("/metadata/name").asText();

        try (var collector = new Collector(witness)) {
            try {
                Release.upgrade("tracing.endpoint=\"%s\"".formatted(collector.endpoint()));
                Release.awaitApi();
                post(token, runs, "00-%s-%s-01".formatted(FIRST, CALLER), run);
                post(token, path + "/operations", "00-%s-%s-01".formatted(SECOND, CALLER), exec("echo", "private"));
                post(token, path + "/operations", "not a trace", exec("true").put("id", "untraced"));
                post(token, path + "/close", "", "");
            } finally {
                // The stopping operator sends what it still holds.
                Release.upgrade("tracing.endpoint=\"\"");
                Release.awaitApi();
            }

            List<Span> spans = collector.spans();
            Map<String, String> names = spans.stream().collect(toMap(span -> hex(span.getSpanId()), Span::getName));
            assertThat(spans.stream()
                            .filter(span -> span.toString().contains(org.name()))
                            .map(span -> "%s in %s under %s"
                                    .formatted(
                                            span.getName(),
                                            hex(span.getTraceId()),
                                            names.getOrDefault(
                                                    hex(span.getParentSpanId()), hex(span.getParentSpanId())))))
                    .containsExactlyInAnyOrder(
                            "run in %s under %s".formatted(FIRST, CALLER),
                            "exec_argv in %s under run".formatted(FIRST),
                            "http_request in %s under exec_argv".formatted(FIRST),
                            "exec_argv in %s under %s".formatted(SECOND, CALLER),
                            "exec_argv in %s under run".formatted(FIRST));
            assertThat(spans.toString()).contains("paddock.operationId").doesNotContain("private");
            assertThat(upstream.seen(org).toString()).contains("/any").doesNotContain(FIRST);
        }
    }

    private static void post(String token, String url, String traceparent, Object body) {
        Command.run(
                        body.toString(),
                        List.of(
                                "curl",
                                "--silent",
                                "--fail-with-body",
                                "--cacert",
                                Env.get("PADDOCK_CA"),
                                "--oauth2-bearer",
                                token,
                                "--header",
                                "traceparent: " + traceparent,
                                "--json",
                                "@-",
                                url))
                .succeeded();
    }

    private static String hex(ByteString bytes) {
        return HexFormat.of().formatHex(bytes.toByteArray());
    }
}
