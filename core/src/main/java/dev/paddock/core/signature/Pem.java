package dev.paddock.core.signature;

import java.util.Base64;
import java.util.regex.Pattern;

/** One PEM block. Line breaks don't matter, since YAML folds and indents them. */
record Pem(String label, String base64) {
    private static final Pattern BLOCK = Pattern.compile("-----BEGIN ([A-Z0-9 ]{1,40})-----([^-]*+)-----END \\1-----");

    static Pem parse(String text) {
        var block = BLOCK.matcher(text);
        if (!block.find()) {
            throw new IllegalArgumentException("it has no -----BEGIN and -----END lines with base64 between them");
        }
        var pem = new Pem(block.group(1), block.group(2));
        if (block.find()) {
            throw new IllegalArgumentException("it holds more than one PEM block");
        }
        return pem;
    }

    byte[] der() {
        return Base64.getDecoder().decode(base64.replaceAll("\\s", ""));
    }
}
