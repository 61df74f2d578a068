package dev.paddock.operator.browser;

import static dev.paddock.core.Reason.TOO_LARGE;

import dev.paddock.core.Text;
import dev.paddock.core.redact.Redactor;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Hides the Org's secrets, and each password that the run has typed, wherever a page repeats them. */
final class Mask {
    private static final int MAX_TYPED_CHARS = 64 << 10;
    private static final int LINE_BYTES = 2048;

    private final Set<String> passwords = new HashSet<>();
    private volatile Redactor typed = Redactor.NONE;
    private volatile Redactor org = Redactor.NONE;

    void use(Redactor orgs) {
        org = orgs;
    }

    void add(String password) {
        if (password.isEmpty() || passwords.contains(password)) {
            return;
        }
        if (password.length() + passwords.stream().mapToInt(String::length).sum() > MAX_TYPED_CHARS) {
            throw TOO_LARGE
                    .because("a run may type at most 64 KiB of different passwords; start another")
                    .exception();
        }
        passwords.add(password);
        // As a page would show it.
        passwords.add(password.strip().replaceAll("\\s+", " "));
        typed = Redactor.of(passwords, List.of());
    }

    /** Hides the passwords alone. */
    String typed(String text) {
        return typed.redact(text);
    }

    String text(String text) {
        return org.redact(typed(text));
    }

    /** Short, and unable to drive a terminal. */
    String line(String text) {
        return Text.printable(Text.shortened(text(Text.shortened(text, 32 * LINE_BYTES)), LINE_BYTES));
    }
}
