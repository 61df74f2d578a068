package dev.paddock.operator.ledger;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.Set;
import javax.sql.DataSource;
import org.jdbi.v3.core.Handle;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/** The embedded ledger: one file. */
public final class Sqlite extends Engine {
    private static final Set<SQLiteErrorCode> PASSING_FAULTS = EnumSet.of(
            SQLiteErrorCode.SQLITE_BUSY,
            SQLiteErrorCode.SQLITE_FULL,
            SQLiteErrorCode.SQLITE_IOERR,
            SQLiteErrorCode.SQLITE_CANTOPEN);

    private final SQLiteDataSource source;

    public Sqlite(Path file) {
        var config = new SQLiteConfig();
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.setPragma(SQLiteConfig.Pragma.SECURE_DELETE, "true");
        config.setGetGeneratedKeys(false);
        config.setBusyTimeout(5000);
        source = new SQLiteDataSource(config);
        source.setUrl("jdbc:sqlite:" + file);
    }

    @Override
    DataSource source() {
        return source;
    }

    @Override
    void connected(Handle handle) {
        handle.setStatementBuilder(new KeptStatements());
    }

    @Override
    String begin() {
        return "begin immediate";
    }

    @Override
    boolean isPassing(SQLException fault) {
        return fault instanceof SQLiteException cause
                && PASSING_FAULTS.contains(SQLiteErrorCode.getErrorCode(cause.getResultCode().code & 0xff));
    }

    @Override
    void scrub(Handle handle) {
        handle.select("pragma wal_checkpoint(truncate)").mapToMap().one();
    }
}
