package dev.paddock.e2e.harness;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Waiting.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * One pod that all tests share, which runs the example vendors and {@code upstream.py}. The Services {@code books},
 * {@code identity} and {@code site} lead to it by HTTPS, and the last also by plain HTTP.
 */
public final class Upstream implements AutoCloseable {

    /** What the example vendors accept. */
    public static final Map<String, String> KEYS = Map.of(
            "client-secret",
            "the-client-secret",
            "refresh-token",
            "the-first-refresh-token",
            "signing-key",
            "the-signing-key");

    /** Rules that let any command use the network without approval. */
    public static final String FREE_COMMANDS = "[{name: commands, when: 'op == \"exec_argv\"', effect: Allow}]";

    /** A tool's credential: the key {@code key} of the Secret {@code vendor}. */
    public static final String BEARER = "credential: {bearer: {secretKeyRef: {name: vendor, key: key}}}";

    /** Python that defines {@code call}, which gives the status and the body of a call through the proxy. */
    public static final String PROXY_CLIENT = """
            import http.client, os
            token = os.read(3, 1024).decode().strip()
            proxy = http.client.HTTPConnection(os.environ["PADDOCK_PROXY"].removeprefix("http://"))
            def call(path, method="GET", token=token):
                proxy.request(method, path, headers={"Authorization": "Bearer " + token})
                answer = proxy.getresponse()
                body = answer.read().decode()
                return f"{answer.status} {answer.getheader('paddock-reason') or answer.getheader('x-echo') or body}"
            """;

    private final String name = TestOrg.uniqueName("vendors");
    private final Resource namespace = Kube.create(new Resource("v1", "Namespace", "", name).with(""));
    private final String certificate;

    Upstream() {
        Path folder = Env.scratch();
        Command.run(
                        "openssl",
                        "req",
                        "-x509",
                        "-newkey",
                        "ec",
                        "-pkeyopt",
                        "ec_paramgen_curve:P-256",
                        "-nodes",
                        "-subj",
                        "/CN=upstream",
                        "-addext",
                        "subjectAltName=DNS:*." + name + ".svc",
                        "-keyout",
                        folder + "/key",
                        "-out",
                        folder + "/crt")
                .succeeded();
        certificate = read(folder.resolve("crt"));
        ObjectNode keys = resource("Secret", "keys").with("stringData: " + Json.tree(KEYS));
        keys.withObjectProperty("stringData").put("tls.crt", certificate).put("tls.key", read(folder.resolve("key")));
        ObjectNode code = resource("ConfigMap", "code").with("");
        code.putObject("data")
                .put("servers.py", read(Env.file("examples/vendors/servers.py")))
                .put("main.py", read(Env.file("e2e/src/test/resources/upstream.py")));
        Kube.create(keys);
        Kube.create(code);
        Kube.create(resource("Service", "site").with("""
                spec:
                  selector: {app: vendors}
                  ports: [{name: https, port: 443, targetPort: 8443}, {name: http, port: 80, targetPort: 8080}]
                """));
        resource("ServiceAccount", "default").await("created", account -> !account.isMissingNode());
        Command.run(
                        read(Env.file("examples/vendors/servers.yaml")).replace("IMAGE", Manifest.toolboxImage()),
                        List.of("kubectl", "apply", "--namespace", name, "-f", "-"))
                .succeeded();
        eventually("the upstream to serve")
                .ignoreExceptions()
                .until(() -> runPython("""
                        import socket
                        for service in "books", "identity", "site":
                            socket.create_connection((service, 443), 2)
                        """).isEmpty());
    }

    private Resource resource(String kind, String objectName) {
        return new Resource("v1", kind, name, objectName);
    }

    private static String read(Path file) {
        return Unchecked.call(() -> Files.readString(file));
    }

    public String host(String service) {
        return service + "." + name + ".svc";
    }

    /** Where the Org's requests go, so that {@link #seen} can tell them from other tests'. */
    public String url(TestOrg org) {
        return "https://" + host("site") + "/t/" + org.name();
    }

    public String certificate() {
        return certificate;
    }

    public String address(String service) {
        return resource("Service", service).get().at("/spec/clusterIP").asText();
    }

    /** {@code privateRanges} that hold these Services and nothing else. */
    public JsonNode ranges(String... services) {
        return Json.tree(List.of(services).stream()
                .map(service -> address(service) + "/32")
                .toList());
    }

    /** A tool at {@link #url} with these further fields. */
    public ObjectNode tool(TestOrg org, String tool, String fields) {
        return yaml("").put("name", tool)
                .put("url", url(org))
                .put("caBundle", certificate)
                .setAll(yaml(fields));
    }

    /** Gives the Org these tools and rules, and a {@code toolbox} that may use them, with these fields replaced. */
    public TestOrg equip(TestOrg org, String rules, String manifestFields, JsonNode... tools) {
        ObjectNode policy = yaml("rules: " + rules);
        policy.set("tools", Json.tree(tools));
        policy.set("privateRanges", ranges("site"));
        return org.set("policy: " + policy)
                .withToolbox(online(policy).setAll(yaml(manifestFields)).toString());
    }

    /** The fields of a manifest that allows every tool of the policy. */
    public static ObjectNode online(JsonNode policy) {
        return yaml("""
                allowedOps: [artifact_read, artifact_write, artifact_list, exec_argv, http_request]
                allowedTools: %s
                sandboxModes: [workspace-write, network-proxy-only]
                networkPolicy: proxy-only
                """.formatted(Json.tree(Json.texts(policy.path("tools"), "name"))));
    }

    /** Each {@code request}, with its {@code headers} and {@code body}. */
    public JsonNode seen(TestOrg org) {
        return Kube.get("/api/v1/namespaces/%s/pods/vendors:8080/proxy/seen/%s".formatted(name, org.name()));
    }

    /** Has it serve this HTML at {@code page/NAME} beneath the Org's {@link #url}. */
    public void publish(TestOrg org, String page, String html) {
        Kube.post(
                "/api/v1/namespaces/%s/pods/vendors:8080/proxy/publish/%s/%s".formatted(name, org.name(), page),
                yaml("").put("html", html));
    }

    public List<String> requests(TestOrg org) {
        return Json.texts(seen(org), "request");
    }

    /** Runs Python beside the server, and returns what it printed. */
    public String runPython(String code) {
        return kubectl("exec", "--namespace", name, "vendors", "--", "/runtime/bin/python", "-c", code)
                .succeeded();
    }

    @Override
    public void close() {
        namespace.delete();
    }
}
