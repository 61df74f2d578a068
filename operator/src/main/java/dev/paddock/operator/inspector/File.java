package dev.paddock.operator.inspector;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.operator.ledger.Artifact;
import dev.paddock.operator.ledger.RunRecord;
import java.util.regex.Pattern;

/** An artifact, as something to link to. */
record File(String org, String runId, String path, String kind, String hash, long size) {
    private static final Pattern PICTURE = Pattern.compile("(?is).*\\.(png|jpe?g|gif|webp)");

    static File of(RunRecord.Request run, Artifact artifact) {
        return new File(
                run.org(),
                run.id(),
                artifact.path(),
                artifact.kind(),
                artifact.hash().toString(),
                artifact.size());
    }

    /** From the entry that recorded it. */
    static File of(JsonNode entry) {
        var fields = new Entry(entry);
        return new File(
                fields.field("org"),
                fields.field("runId"),
                fields.field("path"),
                fields.field("kind"),
                fields.field("contentHash"),
                entry.path("size").asLong());
    }

    /** Whether to try a thumbnail. Its bytes decide whether it gets one. */
    public boolean picture() {
        return size <= Preview.MAX_IMAGE_BYTES && PICTURE.matcher(path).matches();
    }

    /** A file name that is safe in a header and on any disk. */
    String safeName() {
        String name = path.substring(path.lastIndexOf('/') + 1);
        String safe = name.replaceAll("[^A-Za-z0-9._-]", "_").replaceFirst("^[.-]+", "");
        return safe.isEmpty() ? "artifact" : safe.substring(Math.max(safe.length() - 100, 0));
    }

    /** {@code page} is artifact, image or download. */
    public Params link(String page) {
        return Params.of(page)
                .with("org", org)
                .with("run", runId)
                .with("hash", hash)
                .with("path", path);
    }
}
