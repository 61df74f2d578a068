package dev.paddock.image;

import com.google.cloud.tools.jib.api.LogEvent;
import com.google.cloud.tools.jib.http.FailoverHttpClient;
import com.google.cloud.tools.jib.http.Request;
import com.google.cloud.tools.jib.http.Response;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URL;
import java.util.function.Consumer;

/**
 * Jib's HTTP client, with its fallback to plain HTTP confined to one registry's own host. Left alone, Jib would also
 * fall back for whichever token service that registry names.
 */
final class RegistryTransport extends FailoverHttpClient {
    private final String host;
    private final FailoverHttpClient secure = withoutRetries(false);
    private final FailoverHttpClient toRegistry;

    RegistryTransport(String registry, boolean allowInsecure) {
        super(false, false, _ -> {});
        host = registry.replaceFirst(":\\d+$", "");
        toRegistry = withoutRetries(allowInsecure || isLoopback(host));
    }

    /** Judged on the text alone: a name that merely resolves to this machine doesn't count. */
    static boolean isLoopback(String host) {
        try {
            return host.equals("localhost") || InetAddress.ofLiteral(host).isLoopbackAddress();
        } catch (IllegalArgumentException _) {
            return false;
        }
    }

    @Override
    public Response call(String method, URL url, Request request) throws IOException {
        return (url.getHost().equals(host) ? toRegistry : secure).call(method, url, request);
    }

    @Override
    public void shutDown() throws IOException {
        secure.shutDown();
        toRegistry.shutDown();
    }

    /** Jib's public constructor retries a misspelt host or a bad certificate for 15 minutes, in silence. */
    private static FailoverHttpClient withoutRetries(boolean insecure) {
        try {
            var constructor = FailoverHttpClient.class.getDeclaredConstructor(
                    boolean.class, boolean.class, Consumer.class, boolean.class);
            constructor.setAccessible(true);
            return constructor.newInstance(insecure, insecure, (Consumer<LogEvent>) _ -> {}, false);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this version of Jib has no client without retries", e);
        }
    }
}
