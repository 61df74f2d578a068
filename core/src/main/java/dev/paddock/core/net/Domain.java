package dev.paddock.core.net;

/**
 * An entry of a manifest's {@code allowedDomains}: {@code example.com} is that host alone, {@code *.example.com} every
 * name beneath it. Without {@code :PORT} it covers ports 443 and 80.
 */
public record Domain(Endpoint endpoint, boolean beneath) {
    private static final int WEB_PORTS = 0;

    public static Domain parse(String text) {
        boolean beneath = text.startsWith("*.");
        var endpoint = Endpoint.parse(beneath ? text.substring(2) : text, WEB_PORTS);
        if (beneath && endpoint.host().literal().isPresent()) {
            throw new IllegalArgumentException("an address can't follow \"*.\"");
        }
        return new Domain(endpoint, beneath);
    }

    public boolean covers(Endpoint wanted) {
        boolean port = endpoint.port() == WEB_PORTS
                ? wanted.port() == 443 || wanted.port() == 80
                : wanted.port() == endpoint.port();
        return port
                && (beneath
                        ? wanted.host().name().endsWith("." + endpoint.host().name())
                        : wanted.host().equals(endpoint.host()));
    }
}
