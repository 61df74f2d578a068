package dev.paddock.operator.egress;

import dev.paddock.core.net.CaBundle;
import dev.paddock.core.net.Host;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.DnsResolver;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManager;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.impl.routing.DefaultRoutePlanner;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.client5.http.ssl.HostnameVerificationPolicy;
import org.apache.hc.client5.http.ssl.HttpsSupport;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.io.SocketConfig;
import org.apache.hc.core5.ssl.SSLContexts;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;

/** An HTTP client that keeps connections and does nothing else by itself: no redirect, retry, cookie or decoding. */
final class Pool {
    static final Timeout CONNECT_TIMEOUT = Timeout.ofSeconds(10);

    /** Bounds the head of a message, from an upstream or from a child. */
    static final Http1Config HEAD_LIMITS = Http1Config.custom()
            .setMaxLineLength(20 * 1024)
            .setMaxHeaderCount(100)
            .build();

    @FunctionalInterface
    interface CheckedAddresses {
        List<InetAddress> of(Host host) throws UnknownHostException;
    }

    private final PoolingHttpClientConnectionManager connections;
    private final CloseableHttpClient client;

    Pool(CaBundle caBundle, CheckedAddresses addresses) {
        connections = PoolingHttpClientConnectionManagerBuilder.create()
                .setDnsResolver(resolver(addresses))
                .setTlsSocketStrategy(new DefaultClientTlsStrategy(
                        tls(caBundle), HostnameVerificationPolicy.BOTH, HttpsSupport.getDefaultHostnameVerifier()))
                .setConnectionFactory(ManagedHttpClientConnectionFactory.builder()
                        .http1Config(HEAD_LIMITS)
                        .build())
                .setDefaultSocketConfig(
                        SocketConfig.custom().setSoTimeout(Timeout.DISABLED).build())
                .setDefaultConnectionConfig(ConnectionConfig.custom()
                        .setConnectTimeout(CONNECT_TIMEOUT)
                        .setValidateAfterInactivity(TimeValue.ofMilliseconds(250))
                        .setTimeToLive(TimeValue.ofMinutes(5))
                        .build())
                .setMaxConnPerRoute(64)
                .setMaxConnTotal(256)
                .build();
        client = HttpClients.custom()
                .setConnectionManager(connections)
                .setRoutePlanner(new DefaultRoutePlanner(null))
                .setDefaultRequestConfig(RequestConfig.custom()
                        .setAuthenticationEnabled(false)
                        .setProtocolUpgradeEnabled(false)
                        .setConnectionKeepAlive(TimeValue.ofSeconds(50))
                        .build())
                .setUserAgent("paddock")
                .disableRedirectHandling()
                .disableAutomaticRetries()
                .disableCookieManagement()
                .disableAuthCaching()
                .disableContentCompression()
                .build();
    }

    CloseableHttpClient client() {
        return client;
    }

    void closeIdle() {
        connections.closeIdle(TimeValue.ZERO_MILLISECONDS);
    }

    private static DnsResolver resolver(CheckedAddresses addresses) {
        return new DnsResolver() {
            @Override
            public InetAddress[] resolve(String name) throws UnknownHostException {
                return addresses
                        .of(Host.parse(name.contains(":") ? "[" + name + "]" : name))
                        .toArray(InetAddress[]::new);
            }

            @Override
            public String resolveCanonicalHostname(String name) {
                return name;
            }
        };
    }

    private static SSLContext tls(CaBundle caBundle) {
        if (caBundle.equals(CaBundle.PUBLIC)) {
            return SSLContexts.createDefault();
        }
        try {
            KeyStore roots = KeyStore.getInstance(KeyStore.getDefaultType());
            roots.load(null, null);
            for (Certificate certificate : caBundle.certificates()) {
                roots.setCertificateEntry("ca-" + roots.size(), certificate);
            }
            return SSLContexts.custom().loadTrustMaterial(roots, null).build();
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalStateException(e);
        }
    }
}
