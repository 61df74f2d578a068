package dev.paddock.operator.browser;

import dev.paddock.core.Refusal;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.function.Supplier;

/**
 * The DevTools pipe of a Chromium that has been started.
 *
 * @param cause says why it ended, once the pipe has closed
 * @param end ends it, and returns when it has gone
 */
public record Pipe(InputStream in, OutputStream out, Supplier<Refusal> cause, Runnable end) {}
