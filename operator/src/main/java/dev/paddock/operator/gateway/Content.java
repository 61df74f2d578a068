package dev.paddock.operator.gateway;

import java.io.IOException;
import java.io.OutputStream;

/** Bytes for a runner, which may have to be sent more than once. */
public record Content(long size, Source source) {
    public interface Source {
        void writeTo(OutputStream out) throws IOException;
    }
}
