package dev.paddock.operator.ledger;

import dev.paddock.operator.ledger.Session.Scope;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import org.jboss.logging.Logger;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jspecify.annotations.Nullable;

/**
 * The ledger's database. Writes that arrive together share one transaction and one sync, and each returns only when it
 * is durable. While the database is away, or before {@link #activate}, all callers wait, so nothing runs.
 */
public final class Database implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger(Database.class);
    private static final int READERS = 4;
    private static final int MAX_BATCH = 256;
    private static final Duration RETRY = Duration.ofMillis(500);

    private final BlockingQueue<Write<?>> writes = new LinkedBlockingQueue<>();
    private final BlockingDeque<Session> readers = new LinkedBlockingDeque<>();
    private final Engine engine;
    private final Jdbi jdbi;
    private final Session writer;
    private final Thread writerThread;
    private final Runnable deposed;
    private long epoch;
    private long batchNumber;

    /** {@code deposed} is called when another operator has activated the same ledger. No write succeeds after that. */
    public Database(Engine engine, Runnable deposed) {
        this.engine = engine;
        this.deposed = deposed;
        jdbi = Session.jdbi(engine);
        writer = new Session(engine, jdbi);
        // A platform thread: a sync in native code would hold up a carrier of the virtual ones.
        writerThread = Thread.ofPlatform().name("ledger").daemon().unstarted(this::writeBatches);
    }

    /** An embedded ledger, active at once. */
    public Database(Path file, Runnable deposed) {
        this(new Sqlite(file), deposed);
        activate();
    }

    /** Migrates the ledger and takes it from whichever operator had it. A second call does nothing. */
    public synchronized void activate() {
        if (epoch > 0) {
            return;
        }
        Schema.migrate(engine);
        engine.migrated(writer.handle());
        epoch = writer.handle()
                .select("update epoch set value = value + 1, batch = 0 returning value")
                .mapTo(Long.class)
                .one();
        for (int i = 0; i < READERS; i++) {
            readers.add(new Session(engine, jdbi));
        }
        writerThread.start();
    }

    /** Fails if another operator has taken over. */
    public void confirmActive() {
        transact(_ -> true);
    }

    Engine engine() {
        return engine;
    }

    /** Changes one Org's rows. The work may be called more than once, and must change nothing but the database. */
    <T extends @Nullable Object> T write(String org, Function<Handle, T> work) {
        return transact(session -> work.apply(session.in(Scope.of(org))));
    }

    /** As {@link #write}, for work that chooses its own scopes. */
    <T extends @Nullable Object> T transact(Function<Session, T> work) {
        var write = new Write<>(work, new CompletableFuture<>());
        writes.add(write);
        try {
            return write.done().join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Reads one Org's rows. The query may be called more than once. */
    <T extends @Nullable Object> T read(String org, Function<Handle, T> query) {
        return read(Scope.of(org), query);
    }

    /** Reads the tables orgs, runs and grant_uses, across all Orgs. */
    <T extends @Nullable Object> T readDirectory(Function<Handle, T> query) {
        return read(Scope.DIRECTORY, query);
    }

    /** A connection of the caller's own, for slow work that must not hold up others. */
    Session session() {
        return new Session(engine, jdbi);
    }

    private <T extends @Nullable Object> T read(Scope scope, Function<Handle, T> query) {
        try {
            Session session = readers.takeFirst();
            try {
                while (true) {
                    try {
                        return query.apply(session.in(scope));
                    } catch (RuntimeException e) {
                        if (!session.isPassing(e)) {
                            throw e;
                        }
                        LOG.errorf("the ledger can't be read, and callers wait until it can: %s", e.getMessage());
                        session.close();
                        Thread.sleep(RETRY);
                    }
                }
            } finally {
                // The next reader is likely to want the same scope and the same pages.
                readers.addFirst(session);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    private record Write<T extends @Nullable Object>(Function<Session, T> work, CompletableFuture<T> done) {
        /** Does the work, all or nothing, and returns what tells the caller once the batch is durable. */
        Runnable apply(Session session) {
            session.handle().execute("savepoint work");
            try {
                T value = work.apply(session);
                session.handle().execute("release work");
                return () -> done.complete(value);
            } catch (RuntimeException e) {
                if (session.isPassing(e)) {
                    throw e;
                }
                session.rollBack("rollback to work");
                session.handle().execute("release work");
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
                batchNumber++;
                var answers = new ArrayList<Runnable>();
                while (!commit(batch, answers)) {
                    Thread.sleep(RETRY);
                }
                answers.forEach(Runnable::run);
            }
        } catch (InterruptedException _) {
            writer.close();
        }
    }

    /** A commit that gave an error may still have been made. Then the answers of that attempt stand. */
    private boolean commit(List<Write<?>> batch, List<Runnable> answers) {
        try {
            Handle handle = writer.handle();
            handle.execute(engine.begin());
            if (handle.execute(
                            "update epoch set batch = ? where value = ? and batch < ?", batchNumber, epoch, batchNumber)
                    == 1) {
                answers.clear();
                batch.forEach(write -> answers.add(write.apply(writer)));
            } else if (handle.select("select value from epoch")
                            .mapTo(Long.class)
                            .one()
                    != epoch) {
                deposed.run();
                answers.clear();
                batch.forEach(write -> answers.add(() -> write.done()
                        .completeExceptionally(new IllegalStateException("another operator holds the ledger"))));
            }
            handle.execute("commit");
            return true;
        } catch (RuntimeException e) {
            LOG.errorf("the ledger can't be written, and nothing runs until it can: %s", e.getMessage());
            // Closing undoes the transaction, whatever state it is in.
            writer.close();
            return false;
        }
    }

    @Override
    public void close() {
        writerThread.interrupt();
        readers.forEach(Session::close);
        try {
            writerThread.join();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
