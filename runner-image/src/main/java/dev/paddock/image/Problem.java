package dev.paddock.image;

import com.google.errorprone.annotations.FormatMethod;
import dev.paddock.core.Reason;
import dev.paddock.core.RefusedException;
import dev.paddock.core.Text;
import org.jspecify.annotations.Nullable;

/** Why a build can't go on. Messages hold the names of other people's files, so they are made fit for a terminal. */
final class Problem {
    private Problem() {}

    @FormatMethod
    static RefusedException of(String format, @Nullable Object... arguments) {
        return Reason.INVALID_REQUEST
                .because(Text.printable(format.formatted(arguments)))
                .exception();
    }
}
