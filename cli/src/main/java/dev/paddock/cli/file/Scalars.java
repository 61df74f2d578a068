package dev.paddock.cli.file;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.paddock.core.Json;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Optional;
import java.util.regex.Pattern;

/** The type that kubectl gives a YAML scalar without quotes: YAML 1.1, but for times and base 60, which stay text. */
final class Scalars {
    private static final Pattern INTEGER =
            Pattern.compile("(?i)([-+]?)(?:0x([0-9a-f]{1,99})|0b([01]{1,99})|0o?([0-7]{1,99})|(0|[1-9][0-9]{0,19}))");
    private static final int[] RADIX_OF_GROUP = {0, 0, 16, 2, 8, 10};
    private static final Pattern FLOAT = Pattern.compile("[-+]?(\\.[0-9]+|[0-9]+(\\.[0-9]*)?)([eE][-+]?[0-9]+)?");
    private static final Pattern NOT_FINITE = Pattern.compile("[-+]?\\.(inf|Inf|INF)|\\.(nan|NaN|NAN)");

    private Scalars() {}

    static JsonNode resolve(String text) {
        return switch (text) {
            case "", "~", "null", "Null", "NULL" -> NullNode.instance;
            case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE" -> BooleanNode.TRUE;
            case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE" -> BooleanNode.FALSE;
            default -> number(text).orElseGet(() -> TextNode.valueOf(text));
        };
    }

    /** Go writes a whole float without a fraction, so the API server stores it as an integer. */
    static JsonNode floating(double value) {
        return value == Math.rint(value) && Math.abs(value) < 0x1p63
                ? Json.read(BigDecimal.valueOf(value).toBigInteger().toString())
                : DoubleNode.valueOf(value);
    }

    private static Optional<JsonNode> number(String text) {
        if (NOT_FINITE.matcher(text).matches()) {
            throw new IllegalArgumentException(text + " is not a number that JSON can hold; put it in quotes");
        }
        if ("+-.0123456789".indexOf(text.charAt(0)) < 0) {
            return Optional.empty();
        }
        String digits = text.startsWith(".") ? text.replaceAll("(?<=[0-9])_(?=[0-9])", "") : text.replace("_", "");
        return integer(digits)
                .or(() -> Optional.of(digits)
                        .filter(FLOAT.asMatchPredicate())
                        .map(Double::parseDouble)
                        .filter(Double::isFinite)
                        .map(Scalars::floating));
    }

    private static Optional<JsonNode> integer(String digits) {
        var parts = INTEGER.matcher(digits);
        if (!parts.matches()) {
            return Optional.empty();
        }
        int group = 2;
        while (parts.group(group) == null) {
            group++;
        }
        var value = new BigInteger(parts.group(1) + parts.group(group), RADIX_OF_GROUP[group]);
        if (value.bitLength() < Long.SIZE) {
            return Optional.of(Json.read(value.toString()));
        }
        boolean unsignedLong = value.bitLength() == Long.SIZE && parts.group(1).isEmpty();
        return unsignedLong ? Optional.of(floating(value.doubleValue())) : Optional.empty();
    }
}
