package dev.paddock.core.ledger;

import dev.paddock.core.Text;
import java.util.List;

/** The members of a backup, which is a gzipped tar, in their order. */
public final class BackupFormat {
    public static final int VERSION = 1;

    public static final String FORMAT = "format";
    public static final String KEYS = "keys.json";
    public static final String LEDGER = "ledger.db";
    /** Followed by the Org, a slash and the hash's digits. */
    public static final String ARTIFACTS = "artifacts/";

    public static final String SUMMARY = "summary.json";

    /**
     * The last member, without which a backup is incomplete.
     *
     * @param damaged artifacts that were left out because their stored bytes were missing or wrong
     */
    public record Summary(String time, List<String> orgs, long artifacts, long damaged) {}

    private BackupFormat() {}

    /** Takes the text of the member {@link #FORMAT}. */
    public static void demandKnown(String format) {
        if (!format.equals(String.valueOf(VERSION))) {
            throw new IllegalStateException(
                    "it has format %s, from a newer release of Paddock; install that release or a later one"
                            .formatted(Text.quoted(format)));
        }
    }
}
