package dev.paddock.operator.egress;

import static dev.paddock.core.Reason.DOMAIN_NOT_ALLOWED;

import dev.paddock.core.net.AddressGuard;
import dev.paddock.core.net.AddressRange;
import dev.paddock.core.net.Host;
import dev.paddock.operator.kube.Settings;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Resolves a host once and checks every address. Callers connect to what this returns, and never to the name. */
@Singleton
final class Addresses {
    @FunctionalInterface
    interface Lookup {
        InetAddress[] of(String name) throws UnknownHostException;
    }

    private static final List<AddressRange> EVERYTHING =
            List.of(AddressRange.parse("0.0.0.0/0"), AddressRange.parse("::/0"));

    private final Lookup lookup;
    private final List<AddressRange> clusterRanges;

    @Inject
    Addresses(Settings settings, @ConfigProperty(name = "kubernetes.service.host") Optional<String> apiServer) {
        this(
                InetAddress::getAllByName,
                Stream.concat(
                                settings.clusterRanges().stream()
                                        .flatMap(List::stream)
                                        .map(AddressRange::parse),
                                apiServer.stream().flatMap(Addresses::serviceRange))
                        .toList());
    }

    Addresses(Lookup lookup, List<AddressRange> clusterRanges) {
        this.lookup = lookup;
        this.clusterRanges = clusterRanges;
    }

    /** With {@code listedOnly}, a public address is refused too: that is for a secret that would travel without TLS. */
    List<InetAddress> of(Host host, AddressGuard guard, boolean listedOnly) throws UnknownHostException {
        List<InetAddress> addresses =
                host.literal().isPresent() ? List.of(host.literal().get()) : List.of(lookup.of(host.name()));
        for (InetAddress address : addresses) {
            guard.refusal(host, address, inCluster(host) ? EVERYTHING : clusterRanges)
                    .ifPresent(refusal -> {
                        throw refusal.exception();
                    });
            if (listedOnly && !guard.listed(address)) {
                throw DOMAIN_NOT_ALLOWED
                        .because("%s is outside the Org's privateRanges, so its URL must begin with https://"
                                .formatted(host))
                        .exception();
            }
        }
        return addresses;
    }

    private static boolean inCluster(Host host) {
        return host.name().endsWith(".svc") || host.name().endsWith(".cluster.local");
    }

    /** The API server's Service has the first address of the Service range, which is rarely smaller than this. */
    private static Stream<AddressRange> serviceRange(String apiServer) {
        return Host.parse(apiServer.contains(":") ? "[" + apiServer + "]" : apiServer).literal().stream()
                .map(address -> new AddressRange(address, address.getAddress().length * 8 - 12));
    }
}
