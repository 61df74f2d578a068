package dev.paddock.operator.ledger;

import java.sql.SQLException;
import java.sql.Types;
import org.jboss.logging.Logger;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jdbi.v3.core.argument.AbstractArgumentFactory;
import org.jdbi.v3.core.argument.Argument;
import org.jdbi.v3.core.config.ConfigRegistry;
import org.jdbi.v3.core.statement.StatementExceptions;
import org.jspecify.annotations.Nullable;

/** One connection, made when it is first needed and again after a fault. One thread uses it at a time. */
final class Session implements AutoCloseable {
    /** What a statement may see: one Org's rows, or the directory, which lists all Orgs, runs and uses of grants. */
    record Scope(String org, boolean directory) {
        static final Scope DIRECTORY = new Scope("", true);

        static Scope of(String org) {
            return new Scope(org, false);
        }
    }

    private static final Logger LOG = Logger.getLogger(Session.class);

    private final Engine engine;
    private final Jdbi jdbi;
    private @Nullable Handle handle;
    private @Nullable Scope scope;

    Session(Engine engine, Jdbi jdbi) {
        this.engine = engine;
        this.jdbi = jdbi;
    }

    static Jdbi jdbi(Engine engine) {
        return Jdbi.create(engine.source())
                .configure(
                        StatementExceptions.class,
                        errors -> errors.setMessageRendering(StatementExceptions.MessageRendering.NONE))
                .registerArgument(new AbstractArgumentFactory<String>(Types.VARCHAR) {
                    @Override
                    protected Argument build(String text, ConfigRegistry config) {
                        // PostgreSQL can't hold a NUL. Hashed text is JSON, which has none.
                        return (position, statement, _) -> statement.setString(position, text.replace('\0', '\uFFFD'));
                    }
                });
    }

    /** The connection, in whatever scope it was left. */
    Handle handle() {
        if (handle == null) {
            handle = jdbi.open();
            engine.connected(handle);
        }
        return handle;
    }

    Handle in(Scope wanted) {
        if (!wanted.equals(scope)) {
            engine.confine(handle(), wanted);
            scope = wanted;
        }
        return handle();
    }

    /** Undoes writes, and with them any change of scope. */
    void rollBack(String statement) {
        scope = null;
        handle().execute(statement);
    }

    boolean isPassing(RuntimeException fault) {
        return fault instanceof JdbiException
                && fault.getCause() instanceof SQLException cause
                && (engine.isPassing(cause) || handle == null);
    }

    @Override
    public void close() {
        try {
            if (handle != null) {
                handle.close();
            }
        } catch (JdbiException e) {
            LOG.debugf("a connection was already broken: %s", e.getMessage());
        }
        handle = null;
        scope = null;
    }
}
