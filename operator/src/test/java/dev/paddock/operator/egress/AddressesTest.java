package dev.paddock.operator.egress;

import static dev.paddock.core.Reason.DOMAIN_NOT_ALLOWED;
import static dev.paddock.operator.egress.RequestsTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.core.net.AddressGuard;
import dev.paddock.core.net.AddressRange;
import dev.paddock.core.net.Host;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Nothing here resolves a name or opens a connection. */
class AddressesTest {
    private static final Host HOST = Host.parse("allowed.example.com");
    private static final AddressGuard PUBLIC_ONLY = new AddressGuard(List.of());

    /** Each look-up gives the next answer. */
    private static Addresses answering(String... answers) {
        Iterator<String> next = List.of(answers).iterator();
        return new Addresses(
                _ -> Stream.of(next.next().split(" "))
                        .map(InetAddress::ofLiteral)
                        .toArray(InetAddress[]::new),
                List.of(AddressRange.parse("34.118.224.0/20")));
    }

    @Test
    void aNameThatTurnsPrivateIsRefusedFromThenOn() throws UnknownHostException {
        Addresses addresses = answering("93.184.215.14", "10.1.2.3");

        assertThat(addresses.of(HOST, PUBLIC_ONLY, false)).containsExactly(InetAddress.ofLiteral("93.184.215.14"));
        assertRefused(
                () -> addresses.of(HOST, PUBLIC_ONLY, false),
                DOMAIN_NOT_ALLOWED,
                "allowed.example.com",
                "privateRanges");
    }

    @Test
    void onePrivateOrClusterAddressAmongManyRefusesTheName() {
        assertRefused(
                () -> answering("93.184.215.14 10.1.2.3").of(HOST, PUBLIC_ONLY, false), DOMAIN_NOT_ALLOWED, "private");
        assertRefused(() -> answering("34.118.224.9").of(HOST, PUBLIC_ONLY, false), DOMAIN_NOT_ALLOWED, "private");
        assertRefused(
                () -> answering("93.184.215.14").of(Host.parse("db.shop.svc"), PUBLIC_ONLY, false),
                DOMAIN_NOT_ALLOWED,
                "private");
    }

    @Test
    void aCredentialTravelsWithoutTlsInsidePrivateRangesAlone() throws UnknownHostException {
        var guard = new AddressGuard(List.of(AddressRange.parse("10.1.0.0/16")));

        assertThat(answering("10.1.2.3").of(HOST, guard, true)).hasSize(1);
        assertRefused(() -> answering("93.184.215.14").of(HOST, guard, true), DOMAIN_NOT_ALLOWED, "https://");
    }
}
