package dev.paddock.operator.egress;

import dev.paddock.core.net.CaBundle;
import dev.paddock.core.net.Endpoint;
import dev.paddock.core.net.Headers;
import dev.paddock.core.net.Url;
import dev.paddock.operator.egress.Upstreams.Request;
import dev.paddock.operator.egress.Upstreams.Route;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.io.entity.InputStreamEntity;
import org.apache.hc.core5.io.Closer;

/** Carries a child's own traffic to a host, as it is. No credential is added, so there is none to redact. */
@Singleton
public final class Relays {
    private final Upstreams upstreams;

    Relays(Upstreams upstreams) {
        this.upstreams = upstreams;
    }

    /** Returns once the host has sent all that it has, or either side has gone. */
    int tunnel(Caller caller, Endpoint endpoint, ChildConnection child, Cancellation cancellation) {
        try (Socket socket = upstreams.connect(caller.policy().guard(), endpoint, cancellation);
                var _ = cancellation.onCancel(() -> Closer.closeQuietly(socket))) {
            InputStream fromChild = child.tunnel();
            Thread.startVirtualThread(() -> {
                try {
                    fromChild.transferTo(socket.getOutputStream());
                    socket.shutdownOutput();
                } catch (IOException _) {
                    Closer.closeQuietly(socket);
                }
            });
            pump(socket.getInputStream(), child.raw(), true);
        } catch (IOException _) {
            // Many tunnels end in a reset. Whether that cut anything short, only the protocol inside can tell.
        }
        return HttpStatus.SC_OK;
    }

    static Request request(String method, Url url, List<Header> headers, InputStream body, long length) {
        return new Request(method, url, headers, length == 0 ? null : new InputStreamEntity(body, length, null));
    }

    /** Gives the HTTP status. */
    int forward(
            Caller caller,
            Request request,
            Cancellation cancellation,
            BiFunction<Integer, List<Header>, OutputStream> reply) {
        var route = new Route(caller.namespace(), caller.policy().guard(), CaBundle.PUBLIC, false);
        return upstreams.send(route, request, cancellation, response -> {
            OutputStream out = reply.apply(
                    response.getCode(),
                    Stream.of(response.getHeaders())
                            .filter(header -> !Headers.ofTheConnection(header.getName()))
                            .toList());
            if (response.getEntity() != null) {
                // An answer without a length may be a stream of events, which the child awaits one by one.
                pump(
                        response.getEntity().getContent(),
                        out,
                        response.getEntity().getContentLength() < 0);
            }
            return response.getCode();
        });
    }

    private static void pump(InputStream in, OutputStream out, boolean promptly) throws IOException {
        byte[] buffer = new byte[16 * 1024];
        for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
            out.write(buffer, 0, count);
            if (promptly) {
                out.flush();
            }
        }
    }
}
