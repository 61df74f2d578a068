package dev.paddock.core.policy;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.ArrayDeque;

/** Compiles RE2 patterns of a bounded size. */
final class Patterns {
    private static final int MAX_LENGTH = 1024;
    private static final int MAX_REPEATS = 1000;
    private static final int MAX_PROGRAM = 5000;

    /** An escape, a character class, a parenthesis, or a counted repetition with its larger count. */
    private static final Pattern TOKEN = Pattern.compile(
            "(?s)\\\\Q.*?(?:\\\\E|$)|\\\\x\\{\\w*}|\\\\.|\\[\\^?]?(?:\\[:\\^?\\w+:]|\\\\.|[^]\\\\])*]|\\{(?:\\d+,)?(\\d{1,4}),?}|.");

    private Patterns() {}

    static Pattern compile(String text) {
        if (text.length() > MAX_LENGTH || repeats(text) > MAX_REPEATS) {
            throw tooLarge();
        }
        try {
            Pattern pattern = Pattern.compile(text);
            if (pattern.programSize() > MAX_PROGRAM) {
                throw tooLarge();
            }
            return pattern;
        } catch (PatternSyntaxException e) {
            throw new IllegalArgumentException("it is not an RE2 pattern: " + e.getDescription(), e);
        }
    }

    /** The largest product of nested counts. RE2 bounds it; RE2J would unroll it until memory runs out. */
    private static long repeats(String text) {
        var outer = new ArrayDeque<Long>();
        long largest = 1;
        long last = 1;
        for (Matcher token = TOKEN.matcher(text); token.find() && largest <= MAX_REPEATS; ) {
            if (token.group(1) != null) {
                last *= Math.max(1, Long.parseLong(token.group(1)));
                largest = Math.max(largest, last);
            } else if (token.group().equals("(")) {
                outer.push(largest);
                largest = 1;
            } else if (token.group().equals(")") && !outer.isEmpty()) {
                last = largest;
                largest = Math.max(largest, outer.pop());
            } else {
                last = 1;
            }
        }
        return largest;
    }

    private static IllegalArgumentException tooLarge() {
        return new IllegalArgumentException("the pattern is too large; keep it within %d characters and %d repetitions"
                .formatted(MAX_LENGTH, MAX_REPEATS));
    }
}
