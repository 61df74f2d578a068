package dev.paddock.operator.ledger;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import org.flywaydb.core.Flyway;
import org.jboss.logging.Logger;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/**
 * The SQLite file. Writes that arrive together share one transaction and one sync, and each returns only when it is
 * durable. While the file can't be written they all wait, so nothing runs.
 */
public final class Database implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Database.class);
    private static final int READERS = 4;
    private static final int MAX_BATCH = 256;
    private static final Set<SQLiteErrorCode> PASSING_FAULTS = EnumSet.of(
            SQLiteErrorCode.SQLITE_BUSY,
            SQLiteErrorCode.SQLITE_FULL,
            SQLiteErrorCode.SQLITE_IOERR,
            SQLiteErrorCode.SQLITE_CANTOPEN);

    private final BlockingQueue<Write<?>> writes = new LinkedBlockingQueue<>();
    private final BlockingQueue<Handle> readers = new ArrayBlockingQueue<>(READERS);
    private final Handle writer;
    private final Thread writerThread;
    private final Runnable deposed;
    private final long epoch;

    /** {@code deposed} is called when another operator has opened the same ledger. No write succeeds after that. */
    public Database(Path file, Runnable deposed) {
        var config = new SQLiteConfig();
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.setGetGeneratedKeys(false);
        config.setBusyTimeout(5000);
        var source = new SQLiteDataSource(config);
        source.setUrl("jdbc:sqlite:" + file);
        // With no migration ignored, a ledger from a newer release is refused.
        Flyway.configure()
                .dataSource(source)
                .ignoreMigrationPatterns(new String[0])
                .load()
                .migrate();

        Jdbi jdbi = Jdbi.create(source);
        this.deposed = deposed;
        writer = jdbi.open();
        epoch = writer.select("update epoch set value = value + 1 returning value")
                .mapTo(Long.class)
                .one();
        for (int i = 0; i < READERS; i++) {
            readers.add(jdbi.open());
        }
        // A platform thread: a sync in native code would hold up a carrier of the virtual ones.
        writerThread = Thread.ofPlatform().name("ledger").daemon().start(this::writeBatches);
    }

    /** Fails if another operator has taken over. */
    public void confirmActive() {
        write(_ -> true);
    }

    /** The work may be called more than once, and must change nothing but the database. */
    <T extends @Nullable Object> T write(Function<Handle, T> work) {
        var write = new Write<>(work, new CompletableFuture<>());
        writes.add(write);
        try {
            return write.done().join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    <T extends @Nullable Object> T read(Function<Handle, T> query) {
        try {
            Handle handle = readers.take();
            try {
                return query.apply(handle);
            } finally {
                readers.add(handle);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    private record Write<T extends @Nullable Object>(Function<Handle, T> work, CompletableFuture<T> done) {
        /** Does the work, all or nothing, and returns what tells the caller once the batch is durable. */
        Runnable apply(Handle handle) {
            handle.execute("savepoint work");
            try {
                T value = work.apply(handle);
                handle.execute("release work");
                return () -> done.complete(value);
            } catch (RuntimeException e) {
                if (isPassing(e)) {
                    throw e;
                }
                handle.execute("rollback to work");
                handle.execute("release work");
                return () -> done.completeExceptionally(e);
            }
        }
    }

    private void writeBatches() {
        try {
            while (true) {
                var batch = new ArrayList<Write<?>>();
                batch.add(writes.take());
                writes.drainTo(batch, MAX_BATCH);
                while (!commit(batch)) {
                    Thread.sleep(Duration.ofSeconds(1));
                }
            }
        } catch (InterruptedException _) {
            writer.close();
        }
    }

    private boolean commit(List<Write<?>> batch) {
        try {
            writer.execute("begin immediate");
            if (writer.select("select value from epoch").mapTo(Long.class).one() != epoch) {
                writer.execute("rollback");
                deposed.run();
                batch.forEach(write -> write.done()
                        .completeExceptionally(new IllegalStateException("another operator holds the ledger")));
                return true;
            }
            List<Runnable> answers =
                    batch.stream().map(write -> write.apply(writer)).toList();
            writer.execute("commit");
            answers.forEach(Runnable::run);
            return true;
        } catch (JdbiException e) {
            LOG.errorf("the ledger can't be written, and nothing runs until it can: %s", e.getMessage());
            try {
                writer.execute("rollback");
            } catch (JdbiException _) {
                LOG.debug("SQLite had rolled back by itself");
            }
            return false;
        }
    }

    private static boolean isPassing(RuntimeException e) {
        return e.getCause() instanceof SQLiteException cause
                && PASSING_FAULTS.contains(SQLiteErrorCode.getErrorCode(cause.getResultCode().code & 0xff));
    }

    @Override
    public void close() {
        writerThread.interrupt();
        readers.forEach(Handle::close);
    }
}
