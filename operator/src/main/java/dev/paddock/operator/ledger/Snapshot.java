package dev.paddock.operator.ledger;

import dev.paddock.core.Digest;
import dev.paddock.operator.ledger.Session.Scope;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.statement.StatementContext;
import org.jdbi.v3.core.statement.UnableToExecuteStatementException;

/** A whole ledger as it was at one instant, in a SQLite file of its own. */
public final class Snapshot implements AutoCloseable {
    /** Hears of an artifact whose bytes lie outside the ledger. */
    public interface BlobVisitor {
        void visit(String org, Digest hash, long size) throws IOException;
    }

    private static final int ROWS_PER_BATCH = 200;
    private static final int BYTES_PER_BATCH = 4 << 20;

    private final Session session;

    private Snapshot(Sqlite file) {
        session = new Session(file, Session.jdbi(file));
    }

    /** Copies an embedded ledger while its writes go on. */
    static Snapshot take(Database database, Path file) {
        try (Session source = database.session()) {
            source.handle().execute("vacuum into ?", file.toString());
        }
        return new Snapshot(new Sqlite(file));
    }

    /** Checks a file that may be damaged or from another release, and brings it up to this one. */
    public static Snapshot open(Path file) {
        var engine = new Sqlite(file);
        String verdict = Session.jdbi(engine)
                .withHandle(handle -> handle.select("pragma quick_check(1)")
                        .mapTo(String.class)
                        .one());
        if (!verdict.equals("ok")) {
            throw new IllegalStateException("the ledger is damaged: " + verdict);
        }
        Schema.migrate(engine);
        return new Snapshot(engine);
    }

    public List<String> orgs() {
        return session.handle()
                .select("select org from orgs order by org")
                .mapTo(String.class)
                .list();
    }

    public Optional<Long> blobSize(String org, Digest hash) {
        return OrgRecords.blobSize(session.handle(), org, hash);
    }

    public void forEachBlob(BlobVisitor visitor) throws IOException {
        record Row(String org, Digest hash, long size) {}
        try (var rows = session.handle()
                .select("select org, hash, size from blobs where content is null")
                .map((row, _) -> new Row(row.getString(1), Digest.parse(row.getString(2)), row.getLong(3)))
                .iterator()) {
            while (rows.hasNext()) {
                Row row = rows.next();
                visitor.visit(row.org(), row.hash(), row.size());
            }
        }
    }

    /** Inserts every row that belongs to an Org. */
    void copyTo(Session target) {
        List<String> tables = session.handle()
                .select(
                        "select t.name from sqlite_schema t, pragma_table_info(t.name) c where t.type = 'table' and c.name = 'org'")
                .mapTo(String.class)
                .list();
        for (String table : tables) {
            session.handle()
                    .select("select * from %s order by org".formatted(quoted(table)))
                    .scanResultSet((rows, context) -> copy(rows.get(), table, target, context));
        }
    }

    private static boolean copy(ResultSet rows, String table, Session target, StatementContext context) {
        try {
            var columns = new ArrayList<String>();
            for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                columns.add(quoted(rows.getMetaData().getColumnName(i)));
            }
            String sql = "insert into %s (%s) values (%s)"
                    .formatted(
                            quoted(table),
                            String.join(", ", columns),
                            String.join(", ", Collections.nCopies(columns.size(), "?")));
            try (PreparedStatement insert = target.handle().getConnection().prepareStatement(sql)) {
                insertAll(rows, columns.size(), insert, target);
            }
            return true;
        } catch (SQLException e) {
            throw new UnableToExecuteStatementException(e, context);
        }
    }

    private static void insertAll(ResultSet rows, int width, PreparedStatement insert, Session target)
            throws SQLException {
        String org = "";
        int count = 0;
        long bytes = 0;
        while (rows.next()) {
            if (!rows.getString("org").equals(org) || count >= ROWS_PER_BATCH || bytes >= BYTES_PER_BATCH) {
                insert.executeBatch();
                org = rows.getString("org");
                target.in(Scope.of(org));
                count = 0;
                bytes = 0;
            }
            for (int i = 1; i <= width; i++) {
                Object value = rows.getObject(i);
                insert.setObject(i, value);
                bytes += value instanceof String text ? text.length() : 0;
            }
            insert.addBatch();
            count++;
        }
        insert.executeBatch();
    }

    private static String quoted(String name) {
        return '"' + name.replace("\"", "\"\"") + '"';
    }

    @Override
    public void close() {
        session.close();
    }
}
