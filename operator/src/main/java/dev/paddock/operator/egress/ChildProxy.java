package dev.paddock.operator.egress;

import static dev.paddock.core.Reason.CAPABILITY_INVALID;
import static dev.paddock.core.Reason.INVALID_REQUEST;
import static dev.paddock.core.Reason.TOO_LARGE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.core.Text;
import dev.paddock.core.net.Endpoint;
import dev.paddock.core.net.Headers;
import dev.paddock.core.net.Method;
import dev.paddock.core.net.Url;
import dev.paddock.operator.egress.ChildConnection.Head;
import dev.paddock.operator.egress.ChildConnection.Reply;
import dev.paddock.operator.egress.Upstreams.Request;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpException;
import org.jspecify.annotations.Nullable;

/** Serves the connections of one command or browser: calls of {@code /<tool>/<path>}, CONNECT, and plain HTTP proxying. */
public final class ChildProxy {
    /** The operation path, as far as a child reaches it. Each method judges and records, and throws its refusal. */
    public interface Calls {
        /** Performs an {@code http_request} with these {@code args}. */
        void tool(ObjectNode args, Receiver receiver);

        /** Runs {@code relay}, which talks to the URL's host and gives an HTTP status, if the command may reach it. */
        void host(Method method, Url url, ToIntFunction<Caller> relay);
    }

    /** HTTP libraries add these by themselves. Any other header is the caller's wish, and is judged. */
    private static final Set<String> UNASKED = Set.of("accept-encoding", "accept-charset", "sec-fetch-mode");

    private static final int MAX_BODY_BYTES = 4 << 20;

    /** A body is held in memory several times over, and the operator is shared. */
    private static final int MAX_BODIES = 2;

    private static final int SMALL_BODY_BYTES = 64 * 1024;
    private static final Pattern TOOL_CALL = Pattern.compile("/([^/?]+)([^?]*)(?:\\?(.*))?", Pattern.DOTALL);

    private final Relays relays;
    private final Calls calls;
    private final Cancellation cancellation;
    private final List<byte[]> logins;
    private final Semaphore largeBodies = new Semaphore(MAX_BODIES);

    /** The token is good until the cancellation. */
    public ChildProxy(Relays relays, String token, Calls calls, Cancellation cancellation) {
        this(relays, calls, cancellation, "Bearer " + token, Signer.basic("paddock", token));
    }

    /** For a browser's connections, which the shell has already told apart from any other. */
    public static ChildProxy withoutToken(Relays relays, Calls calls, Cancellation cancellation) {
        return new ChildProxy(relays, calls, cancellation);
    }

    private ChildProxy(Relays relays, Calls calls, Cancellation cancellation, String... logins) {
        this.relays = relays;
        this.calls = calls;
        this.cancellation = cancellation;
        this.logins = Stream.of(logins).map(ChildProxy::comparable).toList();
    }

    /** Returns when the connection has ended in good order. After an exception the caller resets it. */
    public void serve(InputStream in, OutputStream out) throws IOException {
        var connection = new ChildConnection(in, out);
        try {
            Optional<Head> head = connection.next();
            while (head.isPresent() && new Exchange(connection, head.get()).serve()) {
                head = connection.next();
            }
        } catch (HttpException e) {
            new Exchange(connection, new Head("GET", "/"))
                    .refuse(INVALID_REQUEST.because(
                            "the request is not HTTP/1.1; PADDOCK_PROXY is a plain http:// URL"));
        }
    }

    private static byte[] comparable(String login) {
        String[] parts = login.strip().split(" +", 2);
        return (parts[0].toLowerCase(Locale.ROOT) + " " + parts[parts.length - 1]).getBytes(UTF_8);
    }

    private final class Exchange {
        private final ChildConnection connection;
        private final Head head;
        private @Nullable Reply reply;

        Exchange(ChildConnection connection, Head head) {
            this.connection = connection;
            this.head = head;
        }

        /** Whether the connection can take another request. */
        boolean serve() throws IOException, HttpException {
            boolean tunnel = head.getMethod().equals("CONNECT");
            try {
                authenticate();
                if (tunnel) {
                    Endpoint endpoint = parsed(() -> Endpoint.parse(head.target, 443));
                    calls.host(
                            Method.CONNECT,
                            new Url(true, endpoint, "/", ""),
                            caller -> relays.tunnel(caller, endpoint, connection, cancellation));
                    return false;
                }
                if (head.target.startsWith("/")) {
                    callTool();
                } else {
                    forward();
                }
                Objects.requireNonNull(reply).finish();
                return !head.last();
            } catch (RefusedException e) {
                if (reply != null && reply.begun()) {
                    throw new IOException(e.getMessage(), e);
                }
                refuse(e.refusal());
                return false;
            }
        }

        private void authenticate() {
            boolean known = logins.isEmpty()
                    || Stream.of("authorization", "proxy-authorization")
                            .flatMap(name -> head.header(name).stream())
                            .map(ChildProxy::comparable)
                            .anyMatch(given -> logins.stream().anyMatch(login -> MessageDigest.isEqual(login, given)));
            if (!known || cancellation.refusal().isPresent()) {
                throw CAPABILITY_INVALID
                        .because("send the token that descriptor 3 holds, as \"Authorization: Bearer TOKEN\"")
                        .exception();
            }
        }

        private void callTool() throws IOException, HttpException {
            Matcher target = TOOL_CALL.matcher(
                    Text.utf8(head.target.getBytes(ISO_8859_1)).orElse(""));
            if (!target.matches()) {
                throw INVALID_REQUEST
                        .because("call a tool at $PADDOCK_PROXY/<tool>/<path>")
                        .exception();
            }
            ObjectNode args = Json.object()
                    .put("profile", target.group(1))
                    .put("method", head.getMethod())
                    .put("path", target.group(2))
                    .put("query", target.group(3));
            var headers = new HashMap<String, String>();
            for (Header header : passed()) {
                headers.merge(header.getName().toLowerCase(Locale.ROOT), header.getValue(), (a, b) -> a + ", " + b);
            }
            headers.keySet().removeAll(UNASKED);
            args.set("headers", Json.MAPPER.valueToTree(headers));
            long length = ChildConnection.length(head);
            int permits = length < 0 || length > SMALL_BODY_BYTES ? 1 : 0;
            largeBodies.acquireUninterruptibly(permits);
            try {
                byte[] body = connection.body(head).readNBytes(MAX_BODY_BYTES + 1);
                if (body.length > MAX_BODY_BYTES) {
                    throw TOO_LARGE
                            .because("the body of a tool's request has at most 4 MiB")
                            .exception();
                }
                args.put("bodyBase64", Base64.getEncoder().encodeToString(body));
                calls.tool(args, (status, answer) -> begin(status, Request.headers(answer)));
            } finally {
                largeBodies.release(permits);
            }
        }

        private void forward() throws IOException, HttpException {
            Url url = parsed(() -> Url.parse(head.target));
            Method method = parsed(() -> Method.parse(head.getMethod()));
            long length = ChildConnection.length(head);
            InputStream body = connection.body(head);
            calls.host(
                    method,
                    url,
                    caller -> relays.forward(
                            caller,
                            Relays.request(method.name(), url, passed(), body, length),
                            cancellation,
                            this::begin));
        }

        /** The token is for the gateway alone, whichever header carries it. */
        private List<Header> passed() {
            return Stream.of(head.getHeaders())
                    .filter(header -> !Headers.ofTheConnection(header.getName()))
                    .filter(header -> logins.stream()
                            .noneMatch(login -> MessageDigest.isEqual(login, comparable(header.getValue()))))
                    .toList();
        }

        private Reply begin(int status, List<Header> headers) {
            reply = connection.new Reply(head, status, headers);
            return reply;
        }

        void refuse(Refusal refusal) throws IOException {
            boolean proxied = !head.target.startsWith("/");
            int status = switch (refusal.reason()) {
                case INVALID_REQUEST -> 400;
                case CAPABILITY_INVALID -> proxied ? 407 : 401;
                case TOO_LARGE -> 413;
                case RATE_LIMITED -> 429;
                case UPSTREAM_ERROR, OUTCOME_UNKNOWN -> 502;
                case TIMEOUT -> 504;
                default -> 403;
            };
            var headers = new HashMap<>(Map.of(
                    "content-type", "application/json",
                    "paddock-reason", refusal.reason().toString(),
                    "connection", "close"));
            if (status == 407) {
                headers.put("proxy-authenticate", "Basic realm=\"paddock\"");
            }
            Reply answer = begin(status, Request.headers(headers));
            answer.write(Json.bytes(refusal));
            answer.finish();
        }

        private <T> T parsed(Supplier<T> parser) {
            try {
                return parser.get();
            } catch (IllegalArgumentException e) {
                throw INVALID_REQUEST
                        .because("the proxy can't reach %s: %s".formatted(Text.quoted(head.target), e.getMessage()))
                        .exception();
            }
        }
    }
}
