package dev.paddock.e2e.operating;

import static dev.paddock.e2e.harness.Waiting.eventually;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Witness;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.TracesData;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** A pod that takes OTLP over HTTP and logs the bytes, which OpenTelemetry's own classes then read. */
final class Collector implements AutoCloseable {
    private final Resource pod;

    /** Beside the witness, whose namespace is no Org's. */
    Collector(Witness witness) {
        pod = Kube.create(Witness.pythonPod(
                new Resource("v1", "Pod", witness.pod().namespace(), TestOrg.uniqueName("collector")), """
                import http.server
                class Receiver(http.server.BaseHTTPRequestHandler):
                    def do_POST(self):
                        body = self.rfile.read(int(self.headers["content-length"]))
                        if self.path == "/v1/traces":
                            print("spans", body.hex(), flush=True)
                        self.send_response(200)
                        self.send_header("content-length", "0")
                        self.end_headers()
                    def log_message(self, *_): pass
                server = http.server.ThreadingHTTPServer(("", 4318), Receiver)
                print("listening", flush=True)
                server.serve_forever()
                """));
    }

    String endpoint() {
        eventually("the collector").ignoreExceptions().until(() -> log().contains("listening"));
        return "http://%s:4318"
                .formatted(
                        pod.await("addressed", object -> object.path("status").has("podIP"))
                                .at("/status/podIP")
                                .asText());
    }

    List<Span> spans() throws InvalidProtocolBufferException {
        var spans = new ArrayList<Span>();
        for (String hex : ManualTest.matches("spans (\\w+)\n", log())) {
            TracesData.parseFrom(HexFormat.of().parseHex(hex)).getResourceSpansList().stream()
                    .flatMap(resource -> resource.getScopeSpansList().stream())
                    .forEach(scope -> spans.addAll(scope.getSpansList()));
        }
        return spans;
    }

    private String log() {
        return Kube.client().raw(pod.path() + "/log");
    }

    @Override
    public void close() {
        pod.delete();
    }
}
