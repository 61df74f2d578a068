package dev.paddock.operator.egress;

import static dev.paddock.core.Reason.OUTCOME_UNKNOWN;
import static dev.paddock.core.Reason.TIMEOUT;
import static dev.paddock.core.Reason.UPSTREAM_ERROR;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.github.benmanes.caffeine.cache.Scheduler;
import dev.paddock.core.Refusal;
import dev.paddock.core.net.AddressGuard;
import dev.paddock.core.net.CaBundle;
import dev.paddock.core.net.Endpoint;
import dev.paddock.core.net.Url;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketException;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.Method;
import org.apache.hc.core5.http.NoHttpResponseException;
import org.apache.hc.core5.http.message.BasicHeader;
import org.apache.hc.core5.io.CloseMode;
import org.apache.hc.core5.io.Closer;
import org.apache.hc.core5.io.ModalCloseable;
import org.apache.hc.core5.net.URIAuthority;
import org.jspecify.annotations.Nullable;

/** Sends requests and opens connections under the address guard. No redirect is followed and no write is repeated. */
@Singleton
final class Upstreams {
    /**
     * The terms on which a connection is made. Only requests with equal terms share one.
     *
     * @param confidential whether the request needs TLS outside {@code privateRanges}
     */
    record Route(String owner, AddressGuard guard, CaBundle caBundle, boolean confidential) {}

    record Request(
            String method,
            Url url,
            List<Header> headers,
            @Nullable HttpEntity body) {
        static List<Header> headers(Map<String, String> headers) {
            return headers.entrySet().stream()
                    .<Header>map(header -> new BasicHeader(header.getKey(), header.getValue()))
                    .toList();
        }
    }

    @FunctionalInterface
    interface Reader<T> {
        T read(ClassicHttpResponse response) throws IOException;
    }

    private record PoolKey(Route route, boolean secure) {}

    private final Addresses addresses;
    private final LoadingCache<PoolKey, Pool> pools;

    Upstreams(Addresses addresses) {
        this.addresses = addresses;
        this.pools = Caffeine.newBuilder()
                .expireAfterAccess(Duration.ofMinutes(5))
                .scheduler(Scheduler.systemScheduler())
                .<PoolKey, Pool>removalListener(
                        (_, pool, _) -> Objects.requireNonNull(pool).closeIdle())
                .build(key -> new Pool(
                        key.route().caBundle(),
                        host -> addresses.of(
                                host, key.route().guard(), key.route().confidential() && !key.secure())));
    }

    /** The timeout covers the reading too. */
    <T> T send(Route route, Request request, Duration timeout, Reader<T> reader) {
        var cancellation = new Cancellation();
        try (var _ = cancellation.after(timeout, timedOut(request.url(), timeout))) {
            return send(route, request, cancellation, reader);
        }
    }

    /** Every failure is a refusal that names the host and the cause. */
    <T> T send(Route route, Request request, Cancellation cancellation, Reader<T> reader) {
        Pool pool = pools.get(new PoolKey(route, request.url().secure()));
        boolean repeatable = Method.GET.isSame(request.method()) || Method.HEAD.isSame(request.method());
        for (boolean again = repeatable && request.body() == null; ; again = false) {
            HttpUriRequestBase message = message(request);
            var context = HttpClientContext.create();
            ClassicHttpResponse response = null;
            try (var _ = cancellation.onCancel(message::cancel)) {
                response = pool.client().executeOpen(null, message, context);
                return reader.read(response);
            } catch (IOException | IllegalStateException e) {
                boolean unanswered = response == null && context.getEndpointDetails() != null;
                // The upstream may have closed a kept connection just as it was taken up again.
                boolean dropped = e instanceof NoHttpResponseException || e instanceof SocketException;
                if (!(again && unanswered && dropped) || cancellation.refusal().isPresent()) {
                    Refusal cause = cancellation
                            .refusal()
                            .orElseGet(() -> failure(request.url().authority(), e));
                    throw (unanswered && !repeatable ? unknown(cause) : cause).exception();
                }
            } finally {
                // A graceful close would read an endless answer to its end. One that was read is back in the pool.
                if (response instanceof ModalCloseable open) {
                    open.close(CloseMode.IMMEDIATE);
                }
            }
        }
    }

    static Refusal timedOut(Url url, Duration timeout) {
        return TIMEOUT.because(
                "%s gave no complete answer within %d ms".formatted(url.authority(), timeout.toMillis()));
    }

    /** A plain connection, for a tunnel. */
    Socket connect(AddressGuard guard, Endpoint endpoint, Cancellation cancellation) {
        IOException last = new UnknownHostException();
        try {
            for (InetAddress address : addresses.of(endpoint.host(), guard, false)) {
                var socket = new Socket(Proxy.NO_PROXY);
                try (var _ = cancellation.onCancel(() -> Closer.closeQuietly(socket))) {
                    socket.setTcpNoDelay(true);
                    socket.connect(
                            new InetSocketAddress(address, endpoint.port()),
                            Pool.CONNECT_TIMEOUT.toMillisecondsIntBound());
                    return socket;
                } catch (IOException e) {
                    Closer.closeQuietly(socket);
                    last = e;
                }
            }
        } catch (UnknownHostException e) {
            last = e;
        }
        throw cancellation.refusal().orElse(failure(endpoint.toString(), last)).exception();
    }

    private static HttpUriRequestBase message(Request request) {
        Url url = request.url();
        var message = new HttpUriRequestBase(request.method(), URI.create("/"));
        message.setScheme(url.scheme());
        message.setAuthority(
                new URIAuthority(url.endpoint().host().name(), url.endpoint().port()));
        message.setPath(url.target());
        message.setHeader("Host", url.authority());
        request.headers().forEach(message::addHeader);
        message.setEntity(request.body());
        return message;
    }

    private static Refusal unknown(Refusal cause) {
        return OUTCOME_UNKNOWN.because(
                cause.message() + "; the request may have taken effect, so it was not sent again");
    }

    private static Refusal failure(String authority, Exception e) {
        List<Throwable> causes = Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                .toList();
        Throwable root = causes.getLast();
        boolean certificate = causes.stream().anyMatch(CertificateException.class::isInstance);
        String cause =
                Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
        return UPSTREAM_ERROR.because(
                switch (e) {
                    case UnknownHostException _ -> "the name of %s can't be resolved".formatted(authority);
                    case SSLException _
                    when certificate ->
                        "the TLS certificate of %s is not trusted: %s; a private CA belongs in caBundle"
                                .formatted(authority, cause);
                    case SSLException _ -> "TLS with %s failed: %s".formatted(authority, cause);
                    case NoHttpResponseException _ -> "%s closed the connection without an answer".formatted(authority);
                    case SocketException _, InterruptedIOException _ ->
                        "the connection to %s failed: %s".formatted(authority, cause);
                    // These messages quote what the upstream sent, cut at any point, where redaction could miss it.
                    default ->
                        "the answer of %s is cut short or malformed (%s)"
                                .formatted(authority, root.getClass().getSimpleName());
                });
    }
}
