package dev.paddock.operator.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/** Picks the gateway's certificate by the name that the runner sent. An alias is a generation's server name. */
final class ByServerName extends X509ExtendedKeyManager {
    private final Supplier<List<Generation>> generations;

    ByServerName(Supplier<List<Generation>> generations) {
        this.generations = generations;
    }

    @Override
    public @Nullable String chooseServerAlias(String keyType, Principal @Nullable [] issuers, Socket socket) {
        var session = (ExtendedSSLSession) ((SSLSocket) socket).getHandshakeSession();
        return session.getRequestedServerNames().stream()
                .filter(_ -> keyType.equals("EC"))
                .map(name -> new String(name.getEncoded(), UTF_8))
                .findFirst()
                .orElse(null);
    }

    @Override
    public X509Certificate @Nullable [] getCertificateChain(String alias) {
        return keys(alias).map(keys -> keys.getCertificateChain("server")).orElse(null);
    }

    @Override
    public @Nullable PrivateKey getPrivateKey(String alias) {
        return keys(alias).map(keys -> keys.getPrivateKey("server")).orElse(null);
    }

    @Override
    public String[] getServerAliases(String keyType, Principal @Nullable [] issuers) {
        return generations.get().stream().map(Generation::serverName).toArray(String[]::new);
    }

    @Override
    public String[] getClientAliases(String keyType, Principal @Nullable [] issuers) {
        return new String[0];
    }

    @Override
    public @Nullable String chooseClientAlias(String[] keyTypes, Principal @Nullable [] issuers, Socket socket) {
        return null;
    }

    private Optional<X509ExtendedKeyManager> keys(String alias) {
        return generations.get().stream()
                .filter(generation -> generation.serverName().equals(alias))
                .map(Generation::keyManager)
                .findAny();
    }
}
