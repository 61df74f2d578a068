package dev.paddock.core.net;

import com.fasterxml.jackson.annotation.JsonValue;
import java.net.IDN;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A host in one spelling: a lower-case ASCII name without a final dot, or an address as the JDK prints it.
 *
 * @param address set when the host is an address and not a name
 */
public record Host(String name, @Nullable InetAddress address) {
    private static final int MAX_LENGTH = 253;
    private static final Pattern LABEL = Pattern.compile("[a-z0-9_-]{1,63}");
    private static final Pattern NUMBER = Pattern.compile("[0-9]+|0x[0-9a-f]*");
    private static final Pattern DOTTED_QUAD = Pattern.compile("((0|[1-9][0-9]{0,2})\\.){3}(0|[1-9][0-9]{0,2})");
    private static final Pattern IPV6 = Pattern.compile("\\[[0-9a-fA-F.]*:[0-9a-fA-F:.]+]");

    public static Host parse(String text) {
        if (text.length() > MAX_LENGTH + 1) {
            throw new IllegalArgumentException("a host has at most " + MAX_LENGTH + " characters");
        }
        if (IPV6.matcher(text).matches()) {
            return of(InetAddress.ofLiteral(text));
        }
        String ascii = IDN.toASCII(text).toLowerCase(Locale.ROOT);
        String name = ascii.endsWith(".") ? ascii.substring(0, ascii.length() - 1) : ascii;
        List<String> labels = List.of(name.split("\\.", -1));
        if (!labels.stream().allMatch(LABEL.asMatchPredicate())) {
            throw new IllegalArgumentException("a host is a name such as api.example.com, or an address");
        }
        if (!NUMBER.matcher(labels.getLast()).matches()) {
            return new Host(name, null);
        }
        // Resolvers disagree on 2130706433, 0x7f.1 and 010.0.0.1.
        if (!DOTTED_QUAD.matcher(name).matches()) {
            throw new IllegalArgumentException("write an IPv4 address as four decimal numbers, without leading zeros");
        }
        return of(InetAddress.ofLiteral(name));
    }

    private static Host of(InetAddress address) {
        return new Host(address.getHostAddress(), address);
    }

    public Optional<InetAddress> literal() {
        return Optional.ofNullable(address);
    }

    /** As it stands in a URL. */
    @JsonValue
    @Override
    public String toString() {
        return address instanceof Inet6Address ? "[" + name + "]" : name;
    }
}
