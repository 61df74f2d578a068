package dev.paddock.core.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddressGuardTest {
    private static final Host HOST = Host.parse("allowed.example.com");
    private static final AddressGuard STRICT = new AddressGuard(List.of());

    @ParameterizedTest
    @ValueSource(
            strings = {
                "0.0.0.0",
                "127.0.0.1",
                "10.96.0.1",
                "172.31.255.255",
                "192.168.0.1",
                "169.254.169.254",
                "100.64.0.1",
                "168.63.129.16",
                "224.0.0.1",
                "255.255.255.255",
                "::",
                "::1",
                "::10.0.0.1",
                "fe80::1",
                "fd00:ec2::254",
                "ff02::1",
                "2002:a00:1::",
                "2001::1",
                "64:ff9b:1::1"
            })
    void aPrivateAddressIsRefusedUnlessItsRangeIsListed(String text) {
        InetAddress address = InetAddress.ofLiteral(text);
        assertThat(STRICT.refusal(HOST, address, List.of()))
                .hasValueSatisfying(refusal -> assertThat(refusal.message()).contains("allowed.example.com"));
        var listed = new AddressGuard(List.of(AddressRange.parse(text + (text.contains(":") ? "/128" : "/32"))));
        assertThat(listed.refusal(HOST, address, List.of())).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.1.1.1", "172.32.0.0", "100.128.0.0", "2606:4700::1", "64:ff9b::1.1.1.1"})
    void aPublicAddressIsAllowedUnlessItIsTheClusters(String text) {
        InetAddress address = InetAddress.ofLiteral(text);
        assertThat(STRICT.refusal(HOST, address, List.of())).isEmpty();
        assertThat(STRICT.refusal(HOST, address, List.of(AddressRange.parse("0.0.0.0/0"), AddressRange.parse("::/0"))))
                .isPresent();
    }

    @Test
    void whatTheJdkCallsLocalIsRefusedInEveryWrapping() throws UnknownHostException {
        var random = new Random(5);
        int local = 0;
        for (int round = 0; round < 20_000; round++) {
            byte[] bytes = new byte[4];
            random.nextBytes(bytes);
            InetAddress address = InetAddress.getByAddress(bytes);
            boolean refused = STRICT.refusal(HOST, address, List.of()).isPresent();
            if (address.isLoopbackAddress()
                    || address.isLinkLocalAddress()
                    || address.isSiteLocalAddress()
                    || address.isMulticastAddress()) {
                local++;
                assertThat(refused).as("%s", address).isTrue();
            }
            byte[] mapped = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, -1, bytes[0], bytes[1], bytes[2], bytes[3]};
            for (InetAddress wrapped : List.of(
                    Inet6Address.getByAddress(null, mapped, 0),
                    InetAddress.ofLiteral("64:ff9b::" + address.getHostAddress()))) {
                assertThat(STRICT.refusal(HOST, wrapped, List.of()).isPresent()).isEqualTo(refused);
            }
        }
        assertThat(local).isGreaterThan(500);
    }

    @Test
    void aRangeEndsWhereItsPrefixSays() {
        AddressRange range = AddressRange.parse("10.20.0.0/15");
        assertThat(range.contains(InetAddress.ofLiteral("10.21.255.255"))).isTrue();
        assertThat(range.contains(InetAddress.ofLiteral("10.22.0.0"))).isFalse();
        assertThat(range.contains(InetAddress.ofLiteral("10.19.255.255"))).isFalse();
    }
}
