package dev.paddock.e2e.harness;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Kube.kubectl;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/**
 * An ordinary pod outside every Org, made from the toolbox image, that serves HTTP. It is what a runner must not
 * reach, and it shows that an act which is refused for a runner works for another pod.
 */
public final class Witness implements AutoCloseable {

    public static final int PORT = 8080;

    private final Resource namespace =
            Kube.create(new Resource("v1", "Namespace", "", TestOrg.uniqueName("witness")).with(""));
    private final Resource pod = new Resource("v1", "Pod", namespace.name(), "witness");

    Witness() {
        new Resource("v1", "ServiceAccount", namespace.name(), "default")
                .await("created", account -> !account.isMissingNode());
        ObjectNode object = pythonPod(pod, """
                import http.server, signal, socketserver, sys
                signal.signal(signal.SIGTERM, lambda *_: sys.exit())
                socketserver.TCPServer(("", %d), http.server.SimpleHTTPRequestHandler).serve_forever()
                """.formatted(PORT));
        object.withObject("/spec/containers/0")
                .set(
                        "startupProbe",
                        yaml("{tcpSocket: {port: %d}, periodSeconds: 1, failureThreshold: 120}".formatted(PORT)));
        Kube.create(object);
    }

    /** A pod that runs Python with no shell around it, and that restricted Pod Security admits. */
    public static ObjectNode pythonPod(Resource pod, String code) {
        return pod.with("""
                spec:
                  restartPolicy: Never
                  securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
                  containers:
                    - name: python
                      image: %s
                      command: %s
                      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
                      resources:
                        requests: {cpu: 10m, memory: 16Mi, ephemeral-storage: 1Mi}
                        limits: {cpu: "1", memory: 128Mi, ephemeral-storage: 16Mi}
                """.formatted(Manifest.toolboxImage(), Json.tree(List.of("/runtime/bin/python", "-c", code))));
    }

    /** Its pod, once that is serving. */
    public Resource pod() {
        pod.await(
                "serving",
                object -> Resource.condition(object, "Ready")
                        .path("status")
                        .asText()
                        .equals("True"));
        return pod;
    }

    public String address() {
        return pod().get().at("/status/podIP").asText();
    }

    /** Runs Python beside the server, unconfined, and returns what it printed. */
    public String runPython(String code) {
        return kubectl("exec", "--namespace", namespace.name(), pod().name(), "--", "/runtime/bin/python", "-c", code)
                .succeeded();
    }

    @Override
    public void close() {
        Leftovers.add(namespace);
    }
}
