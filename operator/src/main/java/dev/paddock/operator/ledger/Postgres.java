package dev.paddock.operator.ledger;

import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.postgresql.ds.PGSimpleDataSource;

/** The ledger in PostgreSQL, where row-level security shows a connection only the Org that it has named. */
public final class Postgres extends Engine {
    /** Classes of SQLSTATE: connection, read-only or timed-out transaction, rollback, resources, shutdown, I/O. */
    private static final List<String> PASSING_STATES = List.of("08", "25006", "25P03", "40", "53", "57", "58");

    /** Every table that has an {@code org} column is covered, so a new one can't be forgotten. */
    private static final String ISOLATE = """
            do $$
            declare
                name regclass;
            begin
                for name in select c.oid from pg_class c join pg_attribute a on a.attrelid = c.oid and a.attname = 'org'
                    where c.relkind = 'r' and c.relnamespace = to_regnamespace(quote_ident(current_schema()))
                        and not (c.relrowsecurity and c.relforcerowsecurity)
                loop
                    execute format('alter table %s enable row level security, force row level security', name);
                    execute format('drop policy if exists own_org on %s', name);
                    execute format('drop policy if exists directory on %s', name);
                    execute format('create policy own_org on %s using (org = current_setting(''paddock.org'', true))', name);
                    if name in ('orgs'::regclass, 'runs'::regclass, 'grant_uses'::regclass) then
                        execute format('create policy directory on %s for select
                            using (current_setting(''paddock.directory'', true) = ''true'')', name);
                    end if;
                end loop;
            end $$""";

    private final PGSimpleDataSource source = new PGSimpleDataSource();

    /** Fails unless the database answers, to a role that row-level security binds. */
    public Postgres(String url, String user, String password) {
        source.setApplicationName("paddock");
        source.setTcpKeepAlive(true);
        source.setSocketTimeout(60);
        source.setReWriteBatchedInserts(true);
        // An error's detail can quote a row.
        source.setLogServerErrorDetail(false);
        source.setUrl(url);
        source.setUser(user);
        source.setPassword(password);
        boolean bypasses = Jdbi.create(source)
                .withHandle(handle -> handle.select(
                                "select rolsuper or rolbypassrls from pg_roles where rolname = current_user")
                        .mapTo(Boolean.class)
                        .one());
        if (bypasses) {
            throw new IllegalStateException(
                    "the PostgreSQL role %s bypasses row-level security; use one that is NOSUPERUSER NOBYPASSRLS"
                            .formatted(user));
        }
    }

    @Override
    DataSource source() {
        return source;
    }

    @Override
    String begin() {
        return "begin";
    }

    @Override
    boolean isPassing(SQLException fault) {
        String state = String.valueOf(fault.getSQLState());
        return PASSING_STATES.stream().anyMatch(state::startsWith);
    }

    @Override
    void connected(Handle handle) {
        // An operator that froze in mid-write must not keep its successor from the epoch.
        handle.execute("set idle_in_transaction_session_timeout = '5s'");
        handle.execute(
                "select set_config('synchronous_commit', 'on', false) where current_setting('synchronous_commit') = 'off'");
    }

    @Override
    void migrated(Handle handle) {
        handle.execute(ISOLATE);
    }

    @Override
    void confine(Handle handle, Session.Scope scope) {
        handle.execute(
                "select set_config('paddock.org', ?, false), set_config('paddock.directory', ?, false)",
                scope.org(),
                String.valueOf(scope.directory()));
    }

    @Override
    void allowPauses(Handle handle) {
        handle.execute("set local idle_in_transaction_session_timeout = 0");
    }
}
