package dev.paddock.cli.ui;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Decides which requests come from the browser that was given the link. The link's key earns a cookie. A browser sends
 * a host's cookies to all of its ports, where other users may listen, so the cookie is confined to a secret folder.
 * That folder is also a token against forged forms.
 */
record Door(String key, String folder, String session) {
    static final String COOKIE = "paddock";

    /** Any other name may be a page's own, pointed at this machine. The port differs behind an SSH tunnel. */
    private static final Pattern HOST = Pattern.compile("(127\\.0\\.0\\.1|localhost)(:[0-9]{1,5})?");

    private static final Pattern PAGE = Pattern.compile("[a-z]+(\\.[a-z]+)?");
    private static final SecureRandom RANDOM = new SecureRandom();

    static Door random() {
        return new Door(secret(24), "/" + secret(12) + "/", secret(24));
    }

    String link() {
        return "/?key=" + key;
    }

    String cookie() {
        return "%s=%s; Path=%s; HttpOnly; SameSite=Strict".formatted(COOKIE, session, folder);
    }

    boolean isLink(String method, String target, Headers headers) {
        return method.equals("GET") && isLocal(headers) && same(target, link());
    }

    /** The page that a request may have, if any. It is a plain name, and so leads nowhere else in the cluster. */
    Optional<String> page(String method, String path, Headers headers) {
        int split = path.lastIndexOf('/') + 1;
        return Optional.of(path.substring(split))
                .filter(PAGE.asMatchPredicate())
                .filter(_ -> isLocal(headers)
                        && same(path.substring(0, split), folder)
                        && hasSession(headers)
                        && isFromOwnPage(method, headers));
    }

    private static boolean isLocal(Headers headers) {
        return HOST.matcher(String.valueOf(headers.getFirst("Host"))).matches();
    }

    private boolean hasSession(Headers headers) {
        return headers.getOrDefault("Cookie", List.of()).stream()
                .flatMap(line -> Stream.of(line.split(";")))
                .anyMatch(cookie -> same(cookie.strip(), COOKIE + "=" + session));
    }

    private static boolean isFromOwnPage(String method, Headers headers) {
        String site = headers.getFirst("Sec-Fetch-Site");
        String origin = headers.getFirst("Origin");
        return (site == null || Set.of("same-origin", "none").contains(site))
                && (origin == null ? method.equals("GET") : origin.equals("http://" + headers.getFirst("Host")));
    }

    private static boolean same(String given, String secret) {
        return MessageDigest.isEqual(given.getBytes(UTF_8), secret.getBytes(UTF_8));
    }

    private static String secret(int size) {
        byte[] bytes = new byte[size];
        RANDOM.nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }
}
