package dev.paddock.operator.ledger;

import java.sql.SQLException;
import javax.sql.DataSource;
import org.jdbi.v3.core.Handle;

/** What differs between the databases that can hold the ledger. All other SQL serves both. */
public abstract sealed class Engine permits Sqlite, Postgres {
    abstract DataSource source();

    /** The statement that starts a write. */
    abstract String begin();

    /** Whether the same statement may succeed later. */
    abstract boolean isPassing(SQLException fault);

    /** Sets up a new connection. */
    void connected(Handle handle) {}

    /** Sets up what the migrations can't, once they have run. */
    void migrated(Handle handle) {}

    /** Has the database itself hide all that lies outside the scope, if it can. */
    void confine(Handle handle, Session.Scope scope) {}

    /** Lets the open transaction take as long as it needs. */
    void allowPauses(Handle handle) {}

    /** Leaves no copy of deleted rows in the database's own files, as far as a client can see to that. */
    void scrub(Handle handle) {}
}
