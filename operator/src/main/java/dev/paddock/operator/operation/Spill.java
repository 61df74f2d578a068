package dev.paddock.operator.operation;

import dev.paddock.operator.artifact.Batch;
import dev.paddock.operator.artifact.Blob;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Keeps the start of a stream in memory, and makes all of it an artifact if that is not the whole. */
final class Spill extends OutputStream {
    private final Batch batch;
    private final int inlineBytes;
    private final ByteArrayOutputStream start = new ByteArrayOutputStream();
    private Batch.@Nullable Draft draft;

    Spill(Batch batch, int inlineBytes) {
        this.batch = batch;
        this.inlineBytes = inlineBytes;
    }

    @Override
    public void write(int b) {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        int kept = Math.min(length, inlineBytes - start.size());
        start.write(bytes, offset, kept);
        if (kept < length) {
            if (draft == null) {
                draft = batch.draft();
                draft.write(start.toByteArray(), 0, start.size());
            }
            draft.write(bytes, offset + kept, length - kept);
        }
    }

    byte[] start() {
        return start.toByteArray();
    }

    boolean isCut() {
        return draft != null;
    }

    /** The whole stream, stored. */
    Blob store() {
        return draft == null ? batch.add(start()) : draft.finish();
    }
}
