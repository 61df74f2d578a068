package dev.paddock.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Recognises private keys and tokens by their shape. It never returns what it found. */
final class Secrets {
    static final int CHUNK = 1 << 20;

    /** More than any shape below looks at. */
    private static final int OVERLAP = 8192;

    /** A pattern is tried only where its fixed start occurs, which keeps a scan linear and fast. */
    private record Shape(String kind, String start, Pattern rest) {
        Shape(String kind, String start, String rest) {
            this(kind, start, Pattern.compile(rest));
        }

        boolean occursIn(String text) {
            var matcher = rest.matcher(text).useTransparentBounds(true);
            for (int at = text.indexOf(start); at >= 0; at = text.indexOf(start, at + 1)) {
                if (matcher.region(at + start.length(), text.length()).lookingAt()) {
                    return true;
                }
            }
            return false;
        }
    }

    /** Between a header and its key: line breaks, perhaps escaped, quotes of a string literal, and PEM's own headers. */
    private static final String KEY_BODY =
            "(?: BLOCK)?-----(?:[\\s\"',+]|\\\\[rn]|[\\w-]{1,20}: [^\\n\\\\]{1,100}+){0,100}+[A-Za-z0-9+/\\\\]{40}";

    private static final String AWS_KEY_ID = "(?<![A-Za-z0-9+/]....)[A-Z2-7]{16}(?<!EXAMPLE)(?![A-Za-z0-9+/])";

    private static final List<Shape> SHAPES = List.of(
            new Shape("a private key", "PRIVATE KEY", KEY_BODY),
            new Shape("a private key", "PuTTY-User-Key-File-", "\\d: (ssh|ecdsa)-"),
            new Shape("a private key", "AGE-SECRET-KEY-1", "[A-Z0-9]{58}"),
            // "-----BEGIN", and "PRIVATE KEY" in each alignment, as base64: a kubeconfig or a Secret.
            new Shape(
                    "a private key", "LS0tLS1CRUdJTi", "\\w{0,30}(?:BQUklWQVRFIEtFW|FBSSVZBVEUgS0VZ|gUFJJVkFURSBLRV)"),
            new Shape("an AWS access key", "AKIA", AWS_KEY_ID),
            new Shape("an AWS access key", "ASIA", AWS_KEY_ID),
            new Shape("a GitHub token", "gh", "[pousr]_[A-Za-z0-9]{36}"),
            new Shape("a GitHub token", "github_pat_", "\\w{60}"),
            new Shape("a GitLab token", "glpat-", "[\\w-]{20}"),
            new Shape("a Slack token", "xox", "[abprs]-\\d{6,20}-[\\w-]{10}"),
            new Shape("an npm token", "npm_", "[A-Za-z0-9]{36}\\b"),
            new Shape("a PyPI token", "pypi-AgE", "[\\w-]{50}"),
            new Shape("a Google API key", "AIza", "(?<![\\w+/]....)[\\w-]{35}(?![\\w+/-])"),
            new Shape("a Stripe key", "k_live_", "(?<=[sr].{7})[A-Za-z0-9]{24}"),
            new Shape("an API key", "sk-", "(?<!\\w...)(?:(?:ant|proj|svcacct)-[\\w-]{40}|[A-Za-z0-9]{48})"),
            new Shape("a JSON web token", "eyJ", "(?<![\\w-]...)[\\w-]{10,1000}+\\.eyJ[\\w-]{10,6000}+\\.[\\w-]{20}"));

    /** PKCS #1, #8 and #12 and SEC 1 begin with a sequence and a small version number; a Java keystore with its magic. */
    private static final Pattern BINARY_KEY = Pattern.compile(
            "(?s)\\x30(?:[\\x2e-\\x7f]|\\x81.|\\x82..)\\x02\\x01[\\x00\\x01\\x03][\\x30\\x02\\x04]|\\xfe\\xed\\xfe\\xed.{8}\\x00{3}\\x01");

    private static final Pattern CREDENTIALS_FILE =
            Pattern.compile(".*/(\\.env(\\.(local|dev|development|staging|prod|production))?|"
                    + "\\.netrc|\\.git-credentials|\\.pgpass|\\.pypirc|\\.aws/credentials|\\.docker/config\\.json)");

    private Secrets() {}

    /** What the file at this path of an image seems to hold, such as "a private key". */
    static Optional<String> in(Path path, Path content) throws IOException {
        if (CREDENTIALS_FILE.matcher(path.toString()).matches() && Files.size(content) > 0) {
            return Optional.of("credentials");
        }
        try (var in = Files.newInputStream(content)) {
            String text = new String(in.readNBytes(CHUNK), ISO_8859_1);
            if (BINARY_KEY.matcher(text).lookingAt()) {
                return Optional.of("a private key");
            }
            while (true) {
                for (Shape shape : SHAPES) {
                    if (shape.occursIn(text)) {
                        return Optional.of(shape.kind());
                    }
                }
                byte[] next = in.readNBytes(CHUNK);
                if (next.length == 0) {
                    return Optional.empty();
                }
                text = text.substring(text.length() - OVERLAP) + new String(next, ISO_8859_1);
            }
        }
    }
}
