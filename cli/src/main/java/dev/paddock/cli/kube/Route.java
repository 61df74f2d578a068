package dev.paddock.cli.kube;

import dev.paddock.cli.kube.Kubeconfig.Section;
import dev.paddock.core.net.AddressRange;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import okhttp3.Dns;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;

/** The way to the API server: its address, the name on its certificate, and the proxy in between. */
record Route(HttpUrl server, Optional<String> serverName, Optional<String> proxy) {
    static Route of(Kubeconfig config) throws IOException {
        Section cluster = config.cluster();
        String text = cluster.text("server").orElse("");
        HttpUrl server = HttpUrl.parse(text.contains("://") ? text : "https://" + text);
        if (server == null) {
            throw new IOException(cluster.file() + ": the cluster's server must be a URL, such as https://host:6443");
        }
        return new Route(
                server,
                cluster.text("tls-server-name"),
                cluster.text("proxy-url").or(() -> proxyOfEnvironment(server, config.environment())));
    }

    /** Requests name the host that the certificate must have, and {@link #configure} leads that to the server. */
    HttpUrl url(String path) {
        HttpUrl base = serverName
                .filter(_ -> proxy.isEmpty())
                .map(name -> server.newBuilder().host(name).build())
                .orElse(server);
        return HttpUrl.get(base.toString().replaceFirst("/$", "") + path);
    }

    void configure(OkHttpClient.Builder client) throws IOException {
        if (proxy.isEmpty()) {
            client.proxy(Proxy.NO_PROXY).dns(_ -> Dns.SYSTEM.lookup(server.host()));
            return;
        }
        serverName.ifPresent(name -> {
            var verifier = new OkHttpClient().hostnameVerifier();
            client.hostnameVerifier((_, session) -> verifier.verify(name, session));
        });
        boolean socks = proxy.get().startsWith("socks5");
        HttpUrl url = HttpUrl.parse("http://" + proxy.get().replaceFirst("^(socks5h?|http)://", ""));
        if (url == null || proxy.get().startsWith("https://")) {
            throw new IOException("the proxy to the API server must be an http:// or socks5:// URL");
        }
        client.proxy(
                new Proxy(socks ? Proxy.Type.SOCKS : Proxy.Type.HTTP, new InetSocketAddress(url.host(), url.port())));
        if (!url.username().isEmpty()) {
            String basic = okhttp3.Credentials.basic(url.username(), url.password());
            client.proxyAuthenticator((_, challenge) -> challenge.request().header("Proxy-Authorization") != null
                    ? null
                    : challenge
                            .request()
                            .newBuilder()
                            .header("Proxy-Authorization", basic)
                            .build());
        }
    }

    private static Optional<String> proxyOfEnvironment(HttpUrl server, Map<String, String> environment) {
        String direct =
                "localhost,127.0.0.0/8,::1," + variable("NO_PROXY", environment).orElse("");
        return variable(server.isHttps() ? "HTTPS_PROXY" : "HTTP_PROXY", environment)
                .filter(_ -> Arrays.stream(direct.toLowerCase(Locale.ROOT).split(","))
                        .noneMatch(entry -> covers(entry.strip(), server)));
    }

    private static Optional<String> variable(String name, Map<String, String> environment) {
        return Stream.of(name, name.toLowerCase(Locale.ROOT))
                .map(spelling -> environment.getOrDefault(spelling, ""))
                .filter(value -> !value.isEmpty())
                .findFirst();
    }

    /** An entry of NO_PROXY is {@code *}, an address range, or a host with its subdomains and perhaps a port. */
    private static boolean covers(String entry, HttpUrl server) {
        if (entry.contains("/")) {
            try {
                return AddressRange.parse(entry).contains(InetAddress.ofLiteral(server.host()));
            } catch (IllegalArgumentException _) {
                return false;
            }
        }
        String host = entry.replaceFirst(":" + server.port() + "$", "").replaceFirst("^\\*?\\.", "");
        return entry.equals("*") || (!host.isEmpty() && ("." + server.host()).endsWith("." + host));
    }
}
