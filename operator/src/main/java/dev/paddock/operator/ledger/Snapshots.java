package dev.paddock.operator.ledger;

import static dev.paddock.core.Reason.INVALID_REQUEST;

import dev.paddock.operator.ledger.Session.Scope;
import jakarta.inject.Singleton;
import java.nio.file.Path;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** Takes snapshots of the ledger and restores them. A restore suspends the release until someone resumes it. */
@Singleton
public final class Snapshots {
    private final Database database;

    public Snapshots(Database database) {
        this.database = database;
    }

    /** {@code file} must not exist. */
    public Snapshot take(Path file) {
        demandEmbedded();
        return Snapshot.take(database, file);
    }

    /** Refuses if the ledger is not one that a snapshot can be taken of. */
    public void demandEmbedded() {
        if (!(database.engine() instanceof Sqlite)) {
            throw INVALID_REQUEST
                    .because("this release keeps its records in PostgreSQL and S3; back those up with their own tools")
                    .exception();
        }
    }

    /** Refuses if one of the snapshot's Orgs has records here. */
    public void demandRoom(Snapshot snapshot) {
        snapshot.orgs().forEach(org -> database.read(org, handle -> demandNoRecords(handle, org)));
    }

    /** All or nothing. */
    public void restore(Snapshot snapshot) {
        database.transact(session -> {
            database.engine().allowPauses(session.handle());
            for (String org : snapshot.orgs()) {
                Handle handle = demandNoRecords(session.in(Scope.of(org)), org);
                List.of("orgs", "manifests", "grant_uses")
                        .forEach(table -> handle.execute("delete from " + table + " where org = ?", org));
            }
            snapshot.copyTo(session);
            return session.handle().execute("update epoch set suspended = 1");
        });
    }

    public boolean suspended() {
        return database.readDirectory(handle -> handle.select("select suspended from epoch")
                        .mapTo(Integer.class)
                        .one()
                == 1);
    }

    public void resume() {
        database.transact(session -> session.handle().execute("update epoch set suspended = 0"));
    }

    private static Handle demandNoRecords(Handle handle, String org) {
        for (String table : List.of("runs", "blobs", "receipts")) {
            if (handle.select("select 1 from " + table + " where org = ? limit 1", org)
                    .mapTo(Integer.class)
                    .findOne()
                    .isPresent()) {
                throw INVALID_REQUEST
                        .because(
                                "this release already has records of Org %s, so nothing was restored; restore into an empty store"
                                        .formatted(org))
                        .exception();
            }
        }
        return handle;
    }
}
