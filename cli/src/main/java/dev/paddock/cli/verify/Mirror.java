package dev.paddock.cli.verify;

import dev.sigstore.tuf.Fetcher;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.util.Arrays;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A folder of a TUF repository, over HTTP or on disk. The library's own fetcher knows no proxy. */
record Mirror(URI folder) implements Fetcher {
    private static final int TIMEOUT_MS = 30_000;

    @Override
    public String getSource() {
        return folder.toString();
    }

    /** Null for a file that isn't there, which is how the client finds the newest root. */
    @Override
    public byte @Nullable [] fetchResource(String name, int maxLength) throws IOException {
        URI file = folder.resolve(name);
        URLConnection connection = file.toURL().openConnection(proxy());
        connection.setConnectTimeout(TIMEOUT_MS);
        connection.setReadTimeout(TIMEOUT_MS);
        byte[] bytes;
        try (InputStream in = connection.getInputStream()) {
            bytes = in.readNBytes(maxLength + 1);
        } catch (FileNotFoundException _) {
            return null;
        } catch (IOException e) {
            throw new IOException("can't fetch " + file + ": " + e, e);
        }
        if (bytes.length > maxLength) {
            throw new IOException(file + " is longer than the " + maxLength + " bytes that it may be");
        }
        return bytes;
    }

    /** Java ignores the variables that cosign and kubectl go by. */
    private Proxy proxy() {
        String proxy = variable(folder.getScheme() + "_proxy");
        String host = "." + folder.getHost();
        boolean exempt = Arrays.stream(variable("no_proxy").split("[,\\s]+"))
                .anyMatch(name -> name.equals("*") || host.endsWith(name.startsWith(".") ? name : "." + name));
        if (proxy.isEmpty() || exempt || host.equals(".localhost") || host.equals(".127.0.0.1")) {
            return Proxy.NO_PROXY;
        }
        URI address = URI.create(proxy.contains("://") ? proxy : "http://" + proxy);
        int port = address.getPort() < 0 ? 80 : address.getPort();
        return new Proxy(Proxy.Type.HTTP, InetSocketAddress.createUnresolved(address.getHost(), port));
    }

    private static String variable(String name) {
        return Objects.requireNonNullElse(
                System.getenv(name.toUpperCase(Locale.ROOT)), System.getenv().getOrDefault(name, ""));
    }
}
