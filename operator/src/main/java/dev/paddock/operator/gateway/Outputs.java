package dev.paddock.operator.gateway;

import java.io.IOException;
import java.io.OutputStream;

/** Takes the streams and files that a runner delivers before a result. */
public interface Outputs {
    /** The delivery begins, or begins again after a broken connection. */
    void restart();

    /** The stream is closed once it has had {@code size} bytes. {@code path} is empty but for a file. */
    OutputStream open(String kind, String path, long size) throws IOException;
}
