package dev.paddock.operator.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.core.ledger.EventType;
import dev.paddock.operator.ledger.Postgres;
import dev.paddock.operator.ledger.RunRecord;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.S3Object;

class PostgresStoreTest extends StoreContract {
    private String schema;

    @Override
    Store open() throws IOException {
        schema = schema == null ? Servers.newSchema() : schema;
        return open(Servers.url(schema, Servers.POSTGRES_PORT));
    }

    private Store open(String url) throws IOException {
        return new Store(
                new Postgres(url, "paddock", Servers.SECRET),
                folder,
                Optional.of(Servers.bucket("paddock", Servers.SECRET)));
    }

    @Override
    Jdbi sql() {
        return Servers.sql("admin", schema);
    }

    @Override
    void overwrite(String key, byte[] bytes) {
        Servers.s3().putObject(request -> request.bucket("paddock").key(key), RequestBody.fromBytes(bytes));
    }

    @Override
    List<String> storedKeys(String prefix) {
        return Servers.s3().listObjectsV2(request -> request.bucket("paddock").prefix(prefix + "/")).contents().stream()
                .map(S3Object::key)
                .toList();
    }

    @Test
    void queryWithoutItsOrgFilterSeesNothingForeign() throws IOException {
        for (String name : List.of(org, other)) {
            store.run(name, "erased", "");
            store.shredder.erase(name, "ada");
            store.orgs.acceptManifest(name, "toolbox", Instant.EPOCH);
            RunRecord.Request run = store.start(name, "a");
            store.operate(run, "op-1", "out");
            store.ledger.write(run.id(), writer -> {
                writer.spend(name, 1);
                writer.append(EventType.CAPABILITY_GRANTED, Store.about("op-1").put("decidedBy", "grace"));
            });
        }
        try (Handle admin = sql().open();
                Handle operator = Servers.sql("paddock", schema).open()) {
            List<String> tables = admin.select(
                            "select tablename from pg_tables where schemaname = ? and tablename not in ('epoch', 'flyway_schema_history')",
                            schema)
                    .mapTo(String.class)
                    .list();
            assertThat(tables).contains("entries", "receipts").allSatisfy(table -> {
                assertThat(owners(admin, table)).containsExactly(org, other);
                assertThat(owners(operator, table)).isEmpty();
            });

            operator.execute("select set_config('paddock.org', ?, false)", org);
            assertThat(tables)
                    .allSatisfy(table -> assertThat(owners(operator, table)).containsExactly(org));
            assertThatThrownBy(() -> operator.execute("insert into entries values ('x', 1, ?, '')", other))
                    .hasMessageContaining("row-level security");
            operator.execute("delete from entries");
            assertThat(owners(admin, "entries")).containsExactly(other);
        }
    }

    @Test
    void refusesARoleThatBypassesRowLevelSecurityAndABucketThatIsShut() {
        assertThatThrownBy(() -> new Postgres(Servers.url(schema, Servers.POSTGRES_PORT), "admin", Servers.SECRET))
                .hasMessageContaining("bypasses row-level security");
        assertThatThrownBy(() -> Servers.bucket("paddock", "wrong").checked())
                .hasMessageContaining("the bucket paddock");
        assertThatThrownBy(store::backup).hasMessageContaining("PostgreSQL");
    }

    @Test
    void operatorThatFrozeInMidWriteIsReplacedAndItsWriteUndone() throws IOException {
        RunRecord.Request run = store.start(org, "a");
        var frozen = new CompletableFuture<Boolean>();
        var thawed = new CompletableFuture<Boolean>();
        var write = CompletableFuture.runAsync(() -> store.ledger.write(run.id(), writer -> {
            writer.append(EventType.EXEC_STARTED, Store.about("stale"));
            frozen.complete(true);
            thawed.join();
        }));
        frozen.join();

        try (Store successor = open()) {
            successor.finish(run);
            thawed.complete(true);

            assertThatThrownBy(write::join).hasMessageContaining("another operator");
            assertThat(successor.audit(org).events()).isEqualTo(2);
        }
    }

    @Test
    void commitWhoseAnswerIsLostCountsOnce() throws IOException {
        var armed = new AtomicBoolean();
        try (var listener = new ServerSocket(0, 10, InetAddress.getByName(Servers.HOST))) {
            Thread.startVirtualThread(() -> relay(listener, armed));
            try (Store relayed = open(Servers.url(schema, listener.getLocalPort()))) {
                RunRecord.Request run = relayed.start(org, "a");
                armed.set(true);

                relayed.operate(run, "op-1", "");

                assertThat(armed).isFalse();
                sql().useHandle(admin -> admin.execute(
                        "select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'paddock'"));
                relayed.finish(run);
                assertThat(relayed.audit(org).events()).isEqualTo(6);
            }
        }
    }

    /** Once armed, it cuts the connection on which the server next confirms a commit. */
    private static void relay(ServerSocket listener, AtomicBoolean armed) {
        try {
            while (true) {
                Socket client = listener.accept();
                var server = new Socket(InetAddress.getByName(Servers.HOST), Servers.POSTGRES_PORT);
                Thread.startVirtualThread(() -> pump(client, server, new AtomicBoolean()));
                Thread.startVirtualThread(() -> pump(server, client, armed));
            }
        } catch (IOException _) {
            // The test is over.
        }
    }

    private static void pump(Socket from, Socket to, AtomicBoolean armed) {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] block = new byte[8192];
            for (int read = from.getInputStream().read(block);
                    read > 0;
                    read = from.getInputStream().read(block)) {
                if (new String(block, 0, read, ISO_8859_1).contains("COMMIT") && armed.getAndSet(false)) {
                    return;
                }
                to.getOutputStream().write(block, 0, read);
            }
        } catch (IOException _) {
            // The other direction has closed both.
        }
    }

    private static List<String> owners(Handle handle, String table) {
        return handle.select("select distinct org from " + table + " order by org")
                .mapTo(String.class)
                .list();
    }
}
