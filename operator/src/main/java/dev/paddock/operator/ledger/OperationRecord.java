package dev.paddock.operator.ledger;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Digest;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger knows of an operation.
 *
 * @param request its envelope, until it has a result
 * @param dispatch the number on its capability, or 0 if it was never dispatched
 */
public record OperationRecord(
        String id,
        Digest digest,
        @Nullable JsonNode request,
        @Nullable String grantUid,
        @Nullable Instant waitingSince,
        int dispatch,
        @Nullable JsonNode result) {

    static OperationRecord read(ResultSet row) throws SQLException {
        return new OperationRecord(
                row.getString("id"),
                Digest.parse(row.getString("digest")),
                Columns.json(row, "request"),
                row.getString("grant_uid"),
                Columns.instant(row, "waiting_since"),
                row.getInt("dispatch"),
                Columns.json(row, "result"));
    }
}
