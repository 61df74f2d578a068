package dev.paddock.e2e.harness;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.Watch;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An Org of one test's own. At first only its labelled namespace exists; {@link #withToolbox} is the usual next step.
 * Closing it deletes the Org and its pods; the namespace goes when all tests have ended.
 */
public final class TestOrg implements AutoCloseable {

    private final String name = uniqueName("e2e");
    private final ObjectNode spec = yaml("environment: production");
    private final Set<String> podsEverSeen = ConcurrentHashMap.newKeySet();
    private final Resource namespace = new Resource("v1", "Namespace", "", "org-" + name);
    private final Watch podWatch;
    private @Nullable Api viewer;

    TestOrg() {
        spec.putArray("signers").addObject().put("name", "release").put("publicKey", Cosign.TRUSTED.publicKey());
        Kube.create(namespace.with("metadata: {labels: {paddock.dev/org: %s}}".formatted(name)));
        podWatch = resource("v1", "Pod", "")
                .watch(pod -> podsEverSeen.add(pod.at("/metadata/name").asText("(the watch was lost)")));
    }

    public static String uniqueName(String prefix) {
        return prefix + "-"
                + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
    }

    public String name() {
        return name;
    }

    public String namespace() {
        return namespace.name();
    }

    public Resource resource() {
        return new Resource(Resource.PADDOCK, "Org", "", name);
    }

    /** Another object in its namespace. */
    public Resource resource(String apiVersion, String kind, String objectName) {
        return new Resource(apiVersion, kind, namespace(), objectName);
    }

    /** Replaces fields of the spec, for the next {@link #apply}. */
    public TestOrg set(String fields) {
        spec.setAll(yaml(fields));
        return this;
    }

    public ObjectNode object() {
        return resource().with("").set("spec", spec.deepCopy());
    }

    public Resource apply() {
        return Kube.apply(object());
    }

    /** Applies the Org and its manifest {@code toolbox}, and waits until both are ready. */
    public TestOrg withToolbox() {
        return withToolbox("");
    }

    /** The same, with these fields of the manifest's signed part replaced. */
    public TestOrg withToolbox(String manifestFields) {
        Kube.create(object()).awaitReady();
        Kube.create(toolbox().set(manifestFields).sign().object()).awaitReady();
        return this;
    }

    /** Creates or replaces a Secret in its namespace. */
    public void secret(String secretName, Map<String, String> data) {
        Kube.apply(resource("v1", "Secret", secretName).with("stringData: " + Json.tree(data)));
    }

    /** Someone with the ClusterRole {@code paddock-approver} here, and these too. */
    public User approver(String... clusterRoles) {
        return User.of(serviceAccount(Stream.concat(Stream.of(clusterRoles), Stream.of("paddock-approver"))
                        .toArray(String[]::new)))
                .awaitRight("approve", "capabilitygrants.paddock.dev", namespace());
    }

    public Manifest toolbox() {
        return manifest("toolbox");
    }

    public Manifest manifest(String manifestName) {
        return new Manifest(this, manifestName);
    }

    String environment() {
        return spec.path("environment").asText();
    }

    public String policyHash() {
        return Hashes.of(spec.has("policy") ? Cosign.canonical(spec.get("policy")) : "{}");
    }

    /** Submits a run on {@code toolbox} in the mode {@code workspace-write}. */
    public Run run(JsonNode... operations) {
        return run("", operations);
    }

    /** The same, with these fields of the run's spec replaced. */
    public Run run(String fields, JsonNode... operations) {
        return submit(runObject(fields, operations));
    }

    public ObjectNode runObject(String fields, JsonNode... operations) {
        ObjectNode run = resource(Resource.PADDOCK, "SandboxRun", uniqueName("run"))
                .with("spec: {runnerManifest: toolbox, sandboxModes: [workspace-write]}");
        run.withObjectProperty("spec")
                .<ObjectNode>set("operations", Json.tree(operations))
                .setAll(yaml(fields));
        return run;
    }

    public Run submit(JsonNode run) {
        return new Run(this, Kube.create(run));
    }

    /** Plays a network plugin that ignores NetworkPolicy. Only the local cluster can, so elsewhere the test is skipped. */
    public void ignoreNetworkPolicy(boolean ignore) {
        assumeFalse(new Resource("v1", "Node", "", "paddock-node").get().isMissingNode(), "not the local cluster");
        namespace.patch("metadata: {labels: {test.paddock.dev/network-policy: %s}}".formatted(ignore ? "'off'" : null));
    }

    /** The pods that have ever existed in its namespace. */
    public Set<String> podsEverSeen() {
        return Set.copyOf(podsEverSeen);
    }

    public JsonNode list(String apiVersion, String kind) {
        return Kube.get(resource(apiVersion, kind, "").collection()).path("items");
    }

    public void awaitNoPods() {
        eventually("no pod in " + namespace())
                .untilAsserted(() -> assertThat(list("v1", "Pod")).isEmpty());
    }

    /** A new ServiceAccount in its namespace, bound there to these ClusterRoles. */
    public Resource serviceAccount(String... clusterRoles) {
        Resource account =
                Kube.create(resource("v1", "ServiceAccount", uniqueName("user")).with(""));
        for (String role : clusterRoles) {
            Kube.create(resource("rbac.authorization.k8s.io/v1", "RoleBinding", uniqueName(role))
                    .with("""
                    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %s}
                    subjects: [{kind: ServiceAccount, name: %s, namespace: %s}]
                    """.formatted(role, account.name(), namespace())));
        }
        return account;
    }

    /** A new user with a Role in its namespace that has these rules, as YAML. */
    public User user(String rules) {
        var user = new User(uniqueName("user"));
        String role = uniqueName("role");
        String api = "rbac.authorization.k8s.io/v1";
        // The last rule shows when the binding has taken effect.
        ObjectNode object = resource(api, "Role", role).with("rules: " + rules);
        object.withArrayProperty("rules").add(yaml("{apiGroups: [''], resources: [limitranges], verbs: [get]}"));
        Kube.create(object);
        Kube.create(resource(api, "RoleBinding", role).with("""
                roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: %s}
                subjects: [{kind: User, name: '%s'}]
                """.formatted(role, user.name())));
        return user.awaitRight("get", "limitranges", namespace());
    }

    public static String token(Resource account, String... audiences) {
        JsonNode request = yaml("{apiVersion: authentication.k8s.io/v1, kind: TokenRequest, spec: {audiences: %s}}"
                .formatted(Json.tree(audiences)));
        return Kube.post(account.path() + "/token", request).at("/status/token").asText();
    }

    /** The API as someone with the ClusterRole {@code paddock-viewer} here. */
    public Api viewer() {
        if (viewer == null) {
            Resource account = serviceAccount("paddock-viewer");
            User.of(account).awaitRight("get", "sandboxruns.paddock.dev", namespace());
            viewer = new Api(token(account, "paddock"));
        }
        return viewer;
    }

    public byte[] artifact(String hash) {
        return viewer().bytes("/v1/orgs/" + name + "/artifacts/" + hash);
    }

    @Override
    public void close() {
        podWatch.close();
        resource().delete();
        Leftovers.add(namespace);
    }
}
