package dev.paddock.operator.inspector;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Json;
import dev.paddock.crds.CapabilityGrant;
import dev.paddock.operator.ledger.Searches.Waiting;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * An operation that waits, exactly as its grant has it.
 *
 * @param files what is too large for the grant, or is a picture
 * @param obstacle why the viewer can't approve it, or empty
 */
record Approval(
        Waiting waiting,
        String grant,
        CapabilityGrant.Request request,
        Instant expiresAt,
        List<File> files,
        boolean mayDeny,
        String obstacle) {
    private static final Pattern UNUSUAL = Pattern.compile("[^\\x20-\\x7e\n]+");

    /** A list has one value for each item, so that it is plain where each ends. */
    record Argument(String name, boolean list, List<List<Piece>> values) {}

    /** Part of a value. A marked one is not the text itself, but spells out characters that could deceive. */
    record Piece(String text, boolean marked) {}

    public List<Argument> arguments() {
        return Json.read(request.args())
                .propertyStream()
                .map(each -> argument(each.getKey(), each.getValue()))
                .toList();
    }

    private static Argument argument(String name, JsonNode value) {
        boolean list = value.isArray() && !value.isEmpty();
        return new Argument(
                name, list, list ? value.valueStream().map(Approval::pieces).toList() : List.of(pieces(value)));
    }

    static List<Piece> pieces(JsonNode value) {
        String text = value.isTextual() ? value.asText() : value.toString();
        var pieces = new ArrayList<Piece>();
        int done = 0;
        for (Matcher unusual = UNUSUAL.matcher(text); unusual.find(); done = unusual.end()) {
            pieces.add(new Piece(text.substring(done, unusual.start()), false));
            pieces.add(new Piece(
                    unusual.group().chars().mapToObj("\\u%04x"::formatted).collect(Collectors.joining()), true));
        }
        pieces.add(new Piece(text.substring(done), false));
        return pieces;
    }
}
