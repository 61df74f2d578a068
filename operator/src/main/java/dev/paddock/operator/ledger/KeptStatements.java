package dev.paddock.operator.ledger;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import org.jdbi.v3.core.statement.DefaultStatementBuilder;
import org.jdbi.v3.core.statement.StatementContext;
import org.jspecify.annotations.Nullable;

/** One connection's statements, kept for their next use: SQLite's driver would compile each anew. */
final class KeptStatements extends DefaultStatementBuilder {
    private static final int MAX_IDLE = 64;

    private final SequencedMap<String, PreparedStatement> idle = new LinkedHashMap<>();
    private final IdentityHashMap<Statement, String> inUse = new IdentityHashMap<>();

    @Override
    public PreparedStatement create(Connection connection, String sql, StatementContext context) throws SQLException {
        PreparedStatement kept = idle.remove(sql);
        PreparedStatement statement = kept == null ? super.create(connection, sql, context) : kept;
        inUse.put(statement, sql);
        return statement;
    }

    @Override
    public void close(Connection connection, String template, @Nullable Statement statement) throws SQLException {
        String sql = inUse.remove(statement);
        if (sql == null || idle.containsKey(sql) || !(statement instanceof PreparedStatement used) || !cleared(used)) {
            super.close(connection, template, statement);
            return;
        }
        idle.put(sql, used);
        if (idle.size() > MAX_IDLE) {
            idle.pollFirstEntry().getValue().close();
        }
    }

    /** False for a statement that the driver has discarded after a failure, which {@code isClosed} doesn't show. */
    private static boolean cleared(PreparedStatement statement) {
        try {
            statement.clearParameters();
            return true;
        } catch (SQLException _) {
            return false;
        }
    }
}
