package dev.paddock.operator.egress;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;

/** Takes an answer that has been redacted. */
@FunctionalInterface
public interface Receiver {
    /** Gives the stream for the body. The sender doesn't close it. */
    OutputStream begin(int status, Map<String, String> headers) throws IOException;
}
