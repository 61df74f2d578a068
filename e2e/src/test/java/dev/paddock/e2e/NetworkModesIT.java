package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Operations.call;
import static dev.paddock.e2e.harness.Operations.mayFail;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.harness.Operations.python;
import static dev.paddock.e2e.harness.Upstream.FREE_COMMANDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Upstream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

/** What each network mode reaches. Every host that is named here is the tests' own upstream, or resolves to nothing. */
@ClusterTest
class NetworkModesIT {

    /** Prints the status of each URL, as urllib gets it with no word about a proxy. */
    private static JsonNode fetch(String network, String... urls) {
        return python("""
                import re, ssl, urllib.request
                trust = ssl.create_default_context(cafile="ca.pem")
                for url in %s:
                    try:
                        print(urllib.request.urlopen(url, b"sent" if "post" in url else None, context=trust).status)
                    except OSError as error:
                        print(*re.findall(r"\\b[45]0\\d\\b", str(error)) or ["unreachable"])
                """.formatted(Json.tree(urls)), "network: '%s'".formatted(network));
    }

    private static JsonNode get(String url) {
        return mayFail(op("http_request", "url: '%s'".formatted(url)));
    }

    private static String trusting(Upstream upstream) {
        return "inputs: [{path: ca.pem, text: %s}]\n".formatted(Json.tree(upstream.certificate()));
    }

    private static List<String> deniedHosts(Run run) {
        return Json.texts(Json.tree(Json.where(run.events(), "type", "network.denied")), "host");
    }

    @Test
    void eachModeReachesItsOwnHostsAndNoOthers(TestOrg org, Upstream upstream) {
        String site = upstream.host("site");
        String books = upstream.host("books");
        String plain = upstream.url(org).replace("https:", "http:");
        upstream.equip(org, FREE_COMMANDS, """
                networkPolicy: allowlist
                allowedDomains: [%s, %s]
                sandboxModes: [workspace-write, network-off, network-proxy-only]
                """.formatted(site, books), upstream.tool(org, "site", ""));

        Run off = org.run(
                trusting(upstream),
                mayFail(call("site", "GET", "/off")),
                get(plain + "/off"),
                mayFail(fetch("allowlist")),
                fetch("off", upstream.url(org) + "/off"));
        Run on = org.run(
                trusting(upstream) + "sandboxModes: [network-proxy-only]",
                python(Upstream.PROXY_CLIENT + "print(call('%s/proxy-only'))".formatted(plain), "network: proxy-only"),
                fetch(
                        "allowlist",
                        upstream.url(org) + "/tls",
                        plain + "/post",
                        "https://" + upstream.host("identity"),
                        "https://" + books),
                mayFail(fetch("full")),
                get(plain.replace(site, site.toUpperCase(Locale.ROOT) + ".") + "/x/%2e%2e/spelt"),
                get(plain.replace(site, site + ".evil.test")),
                get(plain.replace(site, site + "@evil.test")),
                get(plain.replace(site, "[::ffff:" + upstream.address("site") + "]")));

        assertThat(off.awaitSuccess().outcomes())
                .containsExactly("network_not_allowed", "network_not_allowed", "network_not_allowed", "ok");
        assertThat(off.stdout(4)).isEqualTo("unreachable\n");
        assertThat(deniedHosts(off)).startsWith(site, site);
        assertThat(on.awaitSuccess().outcomes())
                .containsExactly(
                        "ok",
                        "ok",
                        "network_not_allowed",
                        "ok",
                        "domain_not_allowed",
                        "invalid_request",
                        "domain_not_allowed");
        assertThat(on.stdout(1)).isEqualTo("403 network_not_allowed\n");
        assertThat(on.stdout(2))
                .as("books is listed, but its address is private")
                .isEqualTo("200\n200\n403\n403\n");
        assertThat(deniedHosts(on))
                .containsExactly(
                        site, upstream.host("identity"), books, "", site + ".evil.test", upstream.address("site"));
        assertThat(upstream.requests(org)).containsExactly("GET /tls", "POST /post", "GET /spelt");
        assertThat(upstream.seen(org).toString()).doesNotContainIgnoringCase("authorization");
    }

    @Test
    void fullReachesUnlistedHostsButNoPrivateAddressAndSendsNoDatagram(TestOrg org, Upstream upstream) {
        upstream.equip(org.set("environment: development"), FREE_COMMANDS, "networkPolicy: full");
        String sockets = """
                import socket
                for send in (
                    lambda: socket.getaddrinfo("%1$s", 443),
                    lambda: socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("%2$s", 80)),
                    lambda: socket.create_connection(("%2$s", 80), 2),
                    lambda: socket.socket(type=socket.SOCK_DGRAM, proto=socket.IPPROTO_ICMP),
                ):
                    try:
                        send()
                        print("sent")
                    except OSError:
                        print("refused")
                """.formatted(upstream.host("site"), upstream.address("site"));

        Run run = org.run(
                        trusting(upstream),
                        fetch(
                                "full",
                                upstream.url(org) + "/full",
                                "https://" + upstream.host("books"),
                                "https://" + upstream.address("books")),
                        fetch("allowlist", upstream.url(org) + "/allowlist"),
                        python(sockets, "network: full"))
                .awaitSuccess();

        assertThat(run.stdout(1)).isEqualTo("200\n403\n403\n");
        assertThat(run.stdout(2)).isEqualTo("403\n");
        assertThat(run.stdout(3)).isEqualTo("refused\n".repeat(4));
        assertThat(upstream.runPython(sockets)).startsWith("sent\n".repeat(3));
        assertThat(run.eventTypes()).contains("sandbox.danger");
    }

    @Test
    void gitClonesThroughTheAllowlist(TestOrg org, Upstream upstream) throws IOException {
        String helpers = Command.run("git", "--exec-path").succeeded().strip();
        Path profile = Files.writeString(Env.scratch().resolve("git.yaml"), """
                name: git
                operations: [artifact_read, exec_argv]
                executables: [{name: git, execute: [%1$s/git, %1$s/git-remote-https]}]
                """.formatted(helpers));
        String image = Command.run(
                        "paddock",
                        "runner",
                        "build",
                        profile.toString(),
                        "--push",
                        Env.get("PADDOCK_REGISTRY") + "/paddock/git")
                .succeeded()
                .strip();
        upstream.equip(org, FREE_COMMANDS, """
                image: %s
                allowedOps: [artifact_read, exec_argv]
                allowedExecutables: [git]
                allowedDomains: [%s]
                networkPolicy: allowlist
                """.formatted(image, upstream.host("site")));
        String clone =
                "{argv: [git, -c, http.sslCAInfo=/workspace/ca.pem, clone, '%s/repo.git', %s], network: allowlist}";

        Run run = org.run(
                        trusting(upstream),
                        op("exec_argv", clone.formatted(upstream.url(org), "tmp/allowed")),
                        op("artifact_read", "path: tmp/allowed/README"),
                        mayFail(op("exec_argv", clone.formatted("https://" + upstream.host("books"), "tmp/other"))))
                .awaitSuccess();

        assertThat(run.operation(2).path("content").asText()).isEqualTo("cloned\n");
        assertThat(run.operation(3).path("stderr").asText()).contains("403");
        assertThat(deniedHosts(run)).containsExactly(upstream.host("books"));
    }
}
