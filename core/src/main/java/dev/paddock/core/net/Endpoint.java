package dev.paddock.core.net;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A host and a port. */
public record Endpoint(Host host, int port) {
    private static final Pattern WITH_PORT = Pattern.compile("(.*):([0-9]{1,5})");

    /** Reads {@code HOST} or {@code HOST:PORT}. */
    public static Endpoint parse(String text, int defaultPort) {
        if (text.contains("@")) {
            throw new IllegalArgumentException("a user or password before the host is not allowed");
        }
        Matcher withPort = WITH_PORT.matcher(text);
        if (!withPort.matches()) {
            return new Endpoint(Host.parse(text), defaultPort);
        }
        int port = Integer.parseInt(withPort.group(2));
        if (port < 1 || port > 65535) {
            throw new IllegalArgumentException("a port is a number from 1 to 65535");
        }
        return new Endpoint(Host.parse(withPort.group(1)), port);
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
