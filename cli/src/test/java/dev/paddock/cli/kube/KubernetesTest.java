package dev.paddock.cli.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KubernetesTest {
    private static final String TRUSTING = "certificate-authority: ca.crt";

    @TempDir
    static Path folder;

    @AutoClose
    static ApiServer server;

    @BeforeAll
    static void start() throws IOException, GeneralSecurityException {
        server = new ApiServer(folder);
    }

    @BeforeEach
    void forgetAnswers() {
        server.answers.clear();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out user.key",
                "ecparam -genkey -name prime256v1 -out user.key",
                "ecparam -genkey -name secp384r1 -noout -out user.key",
                "genpkey -algorithm ED25519 -out user.key",
                "genrsa -out user.key 2048",
                "genrsa -traditional -out user.key 2048"
            })
    void clientCertificateWorksWithEachKindOfKey(String generate) throws IOException {
        server.openssl(generate);
        server.openssl("req -key user.key -subj /CN=ada -CA ca.crt -CAkey ca.key -out user.crt");
        String key = Base64.getEncoder().encodeToString(Files.readAllBytes(folder.resolve("user.key")));

        JsonNode who = who(TRUSTING, "client-certificate: user.crt, client-key-data: '" + key + "'");

        assertThat(who.path("certificate").asText()).isEqualTo("CN=ada");
    }

    @Test
    void tokenComesFromTheKubeconfigOrAFile() throws IOException {
        Files.writeString(folder.resolve("token"), "from-file\n");

        assertThat(who(TRUSTING, "token: plain, as: grace").toString())
                .isEqualTo("{\"authorization\":\"Bearer plain\",\"as\":\"grace\"}");
        assertThat(who(TRUSTING, "tokenFile: token").path("authorization").asText())
                .isEqualTo("Bearer from-file");
        assertThatThrownBy(() -> who(TRUSTING, "token: expired")).hasMessageContaining("log in");
    }

    @Test
    void pluginIsAskedOnceAndAgainWhenItsTokenIsRefused() throws IOException {
        Path calls = folder.resolve("calls");
        plugin("""
                [ -e "$CALLS" ] && token=$1 || token=expired
                echo "$KUBERNETES_EXEC_INFO" >>"$CALLS"
                echo '{"status": {"token": "'$token'"}}'""");

        try (var kubernetes = connect(
                TRUSTING,
                "exec: {apiVersion: v, command: ./plugin, args: [fresh], provideClusterInfo: true, env: [{name: CALLS, value: '%s'}]}"
                        .formatted(calls),
                "")) {
            kubernetes.get("/who");
            assertThat(kubernetes.get("/who").path("authorization").asText()).isEqualTo("Bearer fresh");
        }
        assertThat(Files.readAllLines(calls)).hasSize(2).allMatch(info -> info.contains("localhost:" + server.port()));
    }

    @Test
    void pluginThatFailsIsNamedButNotQuoted() throws IOException {
        plugin("echo opensesame");

        assertThatThrownBy(() -> who(TRUSTING, "exec: {command: ./plugin}"))
                .hasMessageContaining("./plugin printed no ExecCredential")
                .hasMessageNotContaining("opensesame");
        assertThatThrownBy(() -> who(TRUSTING, "exec: {command: ./absent, installHint: Get it here}"))
                .hasMessageContainingAll("./absent can't be started", "Get it here");
    }

    @Test
    void serverMustHaveATrustedCertificateForItsName() throws IOException {
        assertThatThrownBy(() -> who("", "")).hasMessageContaining("certification path");
        assertThatThrownBy(() -> who(TRUSTING + ", tls-server-name: other.test", ""))
                .hasMessageContaining("not verified");
        assertThat(who(TRUSTING + ", tls-server-name: api.test", "").has("authorization"))
                .isTrue();
        assertThat(who("insecure-skip-tls-verify: true", "").has("authorization"))
                .isTrue();
    }

    @Test
    void firstFileOfTheListWinsAndContextOverrides() throws IOException {
        Path first = Files.writeString(folder.resolve("first"), """
                current-context: other
                contexts: [{name: other, context: {cluster: c, user: u, namespace: there}}]
                users: [{name: u, user: {token: first}}]""");
        var environment = Map.of(
                "KUBECONFIG", first + ":" + folder.resolve("absent") + "::" + write("", "token: second", "here"));

        var current = Kubeconfig.load(Optional.empty(), Optional.empty(), environment);

        assertThat(current.user().text("token")).contains("first");
        assertThat(current.namespace()).contains("there");
        assertThat(Kubeconfig.load(Optional.empty(), Optional.of("x"), environment)
                        .namespace())
                .contains("here");
        assertThatThrownBy(() -> Kubeconfig.load(Optional.empty(), Optional.of("y"), environment))
                .hasMessageContaining("no context \"y\"");
    }

    @ParameterizedTest
    @CsvSource({
        "api.example.com, '', true",
        "api.example.com, 'a.test, .example.com', false",
        "api.example.com, example.com:6443, false",
        "api.example.com, example.com:443, true",
        "api.example.com, ample.com, true",
        "api.example.com, *, false",
        "192.0.2.7, 192.0.2.0/24, false",
        "192.0.2.7, 198.51.100.0/24, true",
        "127.0.0.1, '', false"
    })
    void proxyOfTheEnvironmentServesAllButNoProxy(String host, String noProxy, boolean proxied) throws IOException {
        var cluster = new Kubeconfig.Section(Json.object().put("server", "https://" + host + ":6443"), folder);
        var environment = Map.of("https_proxy", "http://proxy.test", "NO_PROXY", noProxy);

        assertThat(Route.of(new Kubeconfig(cluster, cluster, Optional.empty(), environment))
                        .proxy()
                        .isPresent())
                .isEqualTo(proxied);
    }

    @Test
    void awaitOutlivesAWatchThatEndsOrIsTooOld() throws IOException {
        String object = "{\"metadata\": {\"name\": \"a\"}, \"n\": %d}";
        server.answers.put("/runs/a", object.formatted(2));
        server.watches.addAll(List.of(
                "{\"type\": \"MODIFIED\", \"object\": " + object.formatted(1) + "}\n",
                "{\"type\": \"ERROR\", \"object\": {\"code\": 410}}\n",
                "{\"type\": \"DELETED\", \"object\": " + object.formatted(2) + "}\n"));

        try (var kubernetes = connect(TRUSTING, "", "")) {
            JsonNode start = Json.read(object.formatted(0));
            assertThat(kubernetes
                            .await("/runs", start, run -> run.path("n").asInt() == 2, Duration.ofMinutes(1))
                            .path("n")
                            .asInt())
                    .isEqualTo(2);
            assertThatThrownBy(() -> kubernetes.await("/runs", start, _ -> false, Duration.ofMinutes(1)))
                    .hasMessage("a was deleted");
        }
    }

    @Test
    void orgThatTheUserMayReadNamesItsNamespace() throws IOException {
        String acme = "{\"metadata\": {\"name\": \"acme\"}, \"spec\": {\"namespace\": \"agents\"}}";
        server.answers.put(Org.API + "/orgs/acme", acme);
        server.answers.put(Org.API + "/orgs", "{\"items\": [" + acme + "]}");

        assertThat(org("acme", "")).isEqualTo(org(null, "default")).isEqualTo(new Org("acme", "agents"));

        server.answers.put(Org.API + "/orgs", "{\"items\": [" + acme + ", {\"metadata\": {\"name\": \"zeta\"}}]}");
        assertThatThrownBy(() -> org(null, "")).hasMessageContainingAll("--org", "acme, zeta");
        assertThatThrownBy(() -> org("../pods", "")).hasMessageContaining("not a Kubernetes name");
    }

    @Test
    void userOfOneNamespaceFindsTheOrgByItsAcceptedManifests() throws IOException {
        String manifest = """
                {"spec": {"manifest": {"org": "%s"}}, "status": {"conditions": [{"type": "Ready", "status": "%s"}]}}""";
        server.answers.put(
                Org.collection("org-old", "runnermanifests"),
                "{\"items\": [%s, %s]}"
                        .formatted(manifest.formatted("forged", "False"), manifest.formatted("acme", "True")));

        assertThat(org(null, "org-old")).isEqualTo(org("acme", "org-old")).isEqualTo(new Org("acme", "org-old"));
        assertThat(org("forged", "org-old")).isEqualTo(new Org("forged", "org-forged"));
        assertThatThrownBy(() -> org("old", "")).hasMessageContaining("org-old belongs to Org acme");
    }

    private static Org org(String name, String namespaceOfContext) throws IOException {
        try (var kubernetes = connect(TRUSTING, "", namespaceOfContext)) {
            return new OrgSearch(kubernetes).find(Optional.ofNullable(name), Optional.empty());
        }
    }

    private static void plugin(String script) throws IOException {
        Files.setPosixFilePermissions(
                Files.writeString(folder.resolve("plugin"), "#!/bin/sh\n" + script),
                PosixFilePermissions.fromString("rwx------"));
    }

    private static JsonNode who(String cluster, String user) throws IOException {
        try (var kubernetes = connect(cluster, user, "")) {
            return kubernetes.get("/who");
        }
    }

    private static Kubernetes connect(String cluster, String user, String namespace) throws IOException {
        return new Kubernetes(
                Kubeconfig.load(Optional.of(write(cluster, user, namespace)), Optional.empty(), Map.of()));
    }

    private static Path write(String cluster, String user, String namespace) throws IOException {
        return Files.writeString(folder.resolve("config"), """
                current-context: x
                contexts: [{name: x, context: {cluster: c, user: u, namespace: "%s"}}]
                clusters: [{name: c, cluster: {server: "https://localhost:%d/", %s}}]
                users: [{name: u, user: {%s}}]
                """.formatted(namespace, server.port(), cluster, user));
    }
}
