package dev.paddock.operator.egress;

import static dev.paddock.core.Reason.UPSTREAM_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.operation.HttpRequest;
import dev.paddock.core.policy.Policy;
import dev.paddock.core.policy.SecretKeyRef;
import java.io.ByteArrayOutputStream;
import java.net.InetAddress;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The package put together, with Secrets in memory, a clock that a test moves, and every name on loopback. */
final class Rig {
    static final String KEY = "s3cr3t/+\"Key-0123456789";
    static final String REF = "'secretKeyRef': {'name': 'vendor', 'key': 'key'}";
    static final String BEARER = "'credential': {'bearer': {" + REF + "}}";

    record Answer(int status, Map<String, String> headers, ByteArrayOutputStream bytes) {
        String body() {
            return bytes.toString(UTF_8);
        }
    }

    /** By {@code NAMESPACE/NAME/KEY}. */
    final Map<String, String> secrets = new ConcurrentHashMap<>(Map.of("org-a/vendor/key", KEY));

    final Map<String, Map<String, String>> own = new ConcurrentHashMap<>();
    final Upstreams upstreams =
            new Upstreams(new Addresses(_ -> new InetAddress[] {InetAddress.getLoopbackAddress()}, List.of()));
    volatile boolean writable = true;
    volatile Instant now = Instant.parse("2027-01-05T12:00:00Z");
    Requests requests;
    Credentials credentials;

    final Clock clock = new Clock() {
        @Override
        public Instant instant() {
            return now;
        }

        @Override
        public ZoneId getZone() {
            return ZoneOffset.UTC;
        }

        @Override
        public Clock withZone(ZoneId zone) {
            return this;
        }
    };

    private final SecretStore store = new SecretStore() {
        @Override
        public Optional<String> find(String namespace, SecretKeyRef ref) {
            return Optional.ofNullable(secrets.get(namespace + "/" + ref.name() + "/" + ref.key()));
        }

        @Override
        public void forget(String namespace, SecretKeyRef ref) {}

        @Override
        public Map<String, String> readOwn(String namespace, String name) {
            return own.getOrDefault(name, Map.of());
        }

        @Override
        public void writeOwn(String namespace, String name, Map<String, String> data) {
            if (!writable) {
                throw UPSTREAM_ERROR.because("the store is down").exception();
            }
            own.put(name, Map.copyOf(data));
        }
    };

    Rig() {
        restart();
    }

    /** Forgets all but the Secrets. */
    void restart() {
        credentials = new Credentials(store);
        var tokens = new OAuthTokens(upstreams, credentials, new RefreshTokens(store), clock);
        requests = new Requests(upstreams, credentials, new Signer(credentials, tokens, clock), tokens);
    }

    /** JSON with single quotes. */
    static ObjectNode json(String text) {
        return (ObjectNode) Json.read(text.replace('\'', '"'));
    }

    /** An Org whose one tool, {@code vendor}, is the upstream's {@code /v1} with these other fields. */
    static Caller org(Upstream upstream, String fields) {
        ObjectNode policy = json("{'privateRanges': ['127.0.0.1/32']}");
        policy.putArray("tools")
                .addObject()
                .put("name", "vendor")
                .put("url", upstream.url("/v1"))
                .put("caBundle", upstream.caBundle())
                .setAll(json("{" + fields + "}"));
        return new Caller("org-a", Policy.compile(policy));
    }

    Answer get(Caller caller, String path) {
        return send(caller, json("{'profile': 'vendor'}").put("path", path));
    }

    Answer send(Caller caller, ObjectNode args) {
        var status = new int[1];
        var headers = new HashMap<String, String>();
        var body = new ByteArrayOutputStream();
        requests.send(caller, HttpRequest.read(args, 60_000), 1 << 20, new Cancellation(), (code, given) -> {
            status[0] = code;
            headers.putAll(given);
            return body;
        });
        return new Answer(status[0], headers, body);
    }
}
