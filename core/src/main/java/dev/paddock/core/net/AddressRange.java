package dev.paddock.core.net;

import java.math.BigInteger;
import java.net.InetAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A block of addresses in CIDR notation. */
public record AddressRange(InetAddress first, int prefix) {
    private static final Pattern CIDR = Pattern.compile("([^/]+)/([0-9]{1,3})");
    private static final String FORM = "a range is an address and a prefix length, such as 10.20.0.0/16";

    public static AddressRange parse(String text) {
        Matcher parts = CIDR.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException(FORM);
        }
        String address = parts.group(1);
        InetAddress first = Host.parse(address.contains(":") ? "[" + address + "]" : address)
                .literal()
                .orElseThrow(() -> new IllegalArgumentException(FORM));
        int prefix = Integer.parseInt(parts.group(2));
        if (prefix > first.getAddress().length * 8) {
            throw new IllegalArgumentException("the prefix is longer than the address");
        }
        return new AddressRange(first, prefix);
    }

    public boolean contains(InetAddress address) {
        byte[] own = first.getAddress();
        byte[] other = address.getAddress();
        return own.length == other.length
                && new BigInteger(1, own).xor(new BigInteger(1, other)).bitLength() <= own.length * 8 - prefix;
    }

    @Override
    public String toString() {
        return first.getHostAddress() + "/" + prefix;
    }
}
