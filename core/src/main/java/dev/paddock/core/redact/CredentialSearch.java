package dev.paddock.core.redact;

import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;

/** Looks for every spelling of some credentials at once. */
final class CredentialSearch {
    private static final String ESCAPES = "%\\&+";

    private final List<Spelling> all;
    private final List<List<Spelling>> byFirstByte;
    private final int reach;

    /** One bit for each pair of bytes that can begin a match, which rules out nearly every position. */
    private final long[] openings = new long[256 * 256 / 64];

    CredentialSearch(Collection<String> credentials) {
        all = credentials.stream()
                .filter(credential -> !credential.isBlank())
                .distinct()
                .flatMap(credential -> Spelling.of(credential).stream())
                .toList();
        byFirstByte = IntStream.range(0, 256)
                .mapToObj(b -> ESCAPES.indexOf(b) >= 0
                        ? all
                        : all.stream().filter(s -> s.byteAt(0) == b).toList())
                .toList();
        reach = all.stream().mapToInt(Spelling::reach).max().orElse(0);
        for (Spelling spelling : all) {
            int first = spelling.byteAt(0);
            (spelling.length() > 1
                            ? IntStream.concat(IntStream.of(spelling.byteAt(1)), Spelling.DEPARTURES.chars())
                            : IntStream.range(0, 256))
                    .forEach(second -> open(first, second));
            open('%', Character.forDigit(first >> 4, 16));
            open('%', Character.toUpperCase(Character.forDigit(first >> 4, 16)));
            open('\\', 'u');
            open('&', '#');
            if (!Character.isLetterOrDigit(first)) {
                "\\&+".chars().forEach(escape -> IntStream.range(0, 256).forEach(second -> open(escape, second)));
            }
        }
    }

    boolean isEmpty() {
        return all.isEmpty();
    }

    /** How much input a match can span. */
    int reach() {
        return reach;
    }

    /** Where the longest match that begins at {@code at} ends, or {@link Spelling#NO_MATCH}. */
    int end(byte[] input, int at, int limit) {
        if (at + 1 < limit) {
            int pair = (input[at] & 0xff) << 8 | (input[at + 1] & 0xff);
            if ((openings[pair >> 6] & 1L << pair) == 0) {
                return Spelling.NO_MATCH;
            }
        }
        int end = Spelling.NO_MATCH;
        for (Spelling spelling : byFirstByte.get(input[at] & 0xff)) {
            end = Math.max(end, spelling.end(input, at, limit));
        }
        return end;
    }

    private void open(int first, int second) {
        int pair = first << 8 | second;
        openings[pair >> 6] |= 1L << pair;
    }
}
