package dev.paddock.core.net;

import static dev.paddock.core.Reason.DOMAIN_NOT_ALLOWED;

import dev.paddock.core.Refusal;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Decides which addresses the gateway may connect to for an Org: public ones, and those in its {@code privateRanges}. */
public record AddressGuard(List<AddressRange> privateRanges) {
    /** IANA's special-purpose blocks and multicast, and the one public address at which a cloud (Azure) serves its VMs. */
    private static final List<AddressRange> NOT_PUBLIC = ranges(
            "0.0.0.0/8",
            "10.0.0.0/8",
            "100.64.0.0/10",
            "127.0.0.0/8",
            "168.63.129.16/32",
            "169.254.0.0/16",
            "172.16.0.0/12",
            "192.0.0.0/24",
            "192.0.2.0/24",
            "192.88.99.0/24",
            "192.168.0.0/16",
            "198.18.0.0/15",
            "198.51.100.0/24",
            "203.0.113.0/24",
            "224.0.0.0/3",
            "2001::/23",
            "2001:db8::/32",
            "2002::/16",
            "3fff::/20");

    private static final List<AddressRange> UNICAST = ranges("0.0.0.0/0", "2000::/3");
    private static final AddressRange NAT64 = AddressRange.parse("64:ff9b::/96");

    /**
     * Why {@code host} may not be reached at {@code address}, if it may not.
     *
     * @param clusterRanges the cluster's own addresses, which count as private even where they look public
     */
    public Optional<Refusal> refusal(Host host, InetAddress address, List<AddressRange> clusterRanges) {
        InetAddress meant = unwrapped(address);
        if (listed(meant) || (within(UNICAST, meant) && !within(NOT_PUBLIC, meant) && !within(clusterRanges, meant))) {
            return Optional.empty();
        }
        // The address stays out of the message, or an agent could map the cluster by its names.
        return Optional.of(DOMAIN_NOT_ALLOWED.because(
                "%s %s a private address outside the Org's privateRanges; list its range there to allow it"
                        .formatted(host, host.literal().isPresent() ? "is" : "resolves to")));
    }

    /** Whether the address is in {@code privateRanges}, where alone a credential may travel without TLS. */
    public boolean listed(InetAddress address) {
        return within(privateRanges, unwrapped(address));
    }

    /** The IPv4 address that a mapped or NAT64 address stands for. The JDK unwraps the first kind by itself. */
    private static InetAddress unwrapped(InetAddress address) {
        byte[] bytes = address.getAddress();
        try {
            return InetAddress.getByAddress(NAT64.contains(address) ? Arrays.copyOfRange(bytes, 12, 16) : bytes);
        } catch (UnknownHostException e) {
            throw new IllegalStateException(e);
        }
    }

    private static boolean within(List<AddressRange> ranges, InetAddress address) {
        return ranges.stream().anyMatch(range -> range.contains(address));
    }

    private static List<AddressRange> ranges(String... texts) {
        return Stream.of(texts).map(AddressRange::parse).toList();
    }
}
