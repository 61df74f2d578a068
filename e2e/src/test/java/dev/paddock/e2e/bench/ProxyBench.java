package dev.paddock.e2e.bench;

import static dev.paddock.e2e.harness.Operations.call;
import static dev.paddock.e2e.harness.Operations.python;
import static dev.paddock.e2e.harness.Upstream.BEARER;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Upstream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A call with a credential through the gateway, beside the same call made directly from an ordinary pod. */
@DisruptiveTest
@ExtendWith(Report.Extension.class)
class ProxyBench {

    private static final String KEY = "sk_live_5f0c2b7e9a1d4c36";
    private static final int MEBIBYTES = 200;

    /** Given {@code call}, gives the nanoseconds of 200 slow calls after some quick ones that warm up. */
    private static final String TIMING = """
            import time
            for _ in range(3000):
                call("/site/quick")
            times = []
            for _ in range(200):
                began = time.perf_counter_ns()
                assert call("/site/slow").startswith("200")
                times.append(time.perf_counter_ns() - began)
            """;

    private static String directClient(TestOrg org, Upstream upstream) {
        return """
                import http.client, ssl
                direct = http.client.HTTPSConnection("%s", context=ssl.create_default_context(cafile="/keys/tls.crt"))
                def ask(path):
                    direct.request("GET", path.replace("/site", "/t/%s"), headers={"Authorization": "Bearer %s"})
                    return direct.getresponse()
                def call(path):
                    answer = ask(path)
                    return f"{answer.status} {answer.read().decode()}"
                """.formatted(upstream.host("site"), org.name(), KEY);
    }

    private static void equip(TestOrg org, Upstream upstream) {
        org.secret("vendor", Map.of("key", KEY));
        upstream.equip(
                org,
                Upstream.FREE_COMMANDS,
                "maxOutputBytes: 268435456",
                upstream.tool(org, "site", "{timeoutMs: 120000, %s}".formatted(BEARER)));
    }

    private static Samples nanos(String list) {
        return Samples.ofNanos(
                Json.parse(list).valueStream().mapToLong(JsonNode::asLong).toArray());
    }

    @Test
    void anUpstreamThatAnswersIn20Ms(TestOrg org, Upstream upstream, Report report) {
        equip(org, upstream);

        Run run = org.run(python(
                        Upstream.PROXY_CLIENT + TIMING + "open('outputs/times', 'w').write(str(times))",
                        "{network: proxy-only, tools: [site]}"))
                .awaitSuccess();
        String direct = upstream.runPython(directClient(org, upstream) + TIMING + "print(times)");

        report.add(
                "Proxied call of a child, 20 ms upstream",
                nanos(new String(run.artifact("outputs/times"), StandardCharsets.UTF_8)),
                "direct",
                nanos(direct),
                1 / 1.15);
    }

    @Test
    void anAnswerOf200MiB(TestOrg org, Upstream upstream, Report report) {
        equip(org, upstream);
        JsonNode before = Release.operatorPod();

        Run run = org.run(call("site", "GET", "/mebibytes/" + MEBIBYTES)).awaitSuccess();
        String direct = upstream.runPython(directClient(org, upstream) + """
                import time
                began, answer = time.perf_counter_ns(), ask("/site/mebibytes/%d")
                while answer.read(1 << 20):
                    pass
                print([time.perf_counter_ns() - began])
                """.formatted(MEBIBYTES));

        // Each mebibyte ends in the key.
        assertThat(run.operation(1).path("size").asLong())
                .isEqualTo(MEBIBYTES * ((1L << 20) - KEY.length() + "[redacted]".length()));
        assertThat(Release.operatorPod().at("/status/containerStatuses/0/containerID"))
                .isEqualTo(before.at("/status/containerStatuses/0/containerID"));
        report.add(
                "200 MiB answer, searched and stored",
                Samples.of(List.of(
                        Duration.ofMillis(run.operation(1).path("durationMs").asLong()))),
                "direct, discarded",
                nanos(direct));
        report.add(
                "Operator's memory after that",
                Samples.ofBytes(StartBench.workingSet(before)),
                "512 MiB",
                Samples.ofBytes(512 << 20),
                1);
    }
}
