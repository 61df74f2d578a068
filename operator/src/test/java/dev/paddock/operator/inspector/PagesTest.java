package dev.paddock.operator.inspector;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.Reason;
import dev.paddock.core.ledger.EventType;
import dev.paddock.core.receipt.Keyring;
import dev.paddock.core.receipt.PublicKeys;
import dev.paddock.crds.CapabilityGrant;
import dev.paddock.crds.RunnerManifest;
import dev.paddock.operator.ledger.Artifact;
import dev.paddock.operator.ledger.Database;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.ledger.OrgRecords;
import dev.paddock.operator.ledger.Phase;
import dev.paddock.operator.ledger.Receipts;
import dev.paddock.operator.ledger.RunRecord;
import dev.paddock.operator.ledger.Searches;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PagesTest {
    private static final String HOSTILE = "\"'><x-evil>{viewer.name}\u001b";
    private static final Digest HASH = Digest.of(new byte[0]);
    private static final Params RUN = Params.of("run");

    @TempDir
    Path folder;

    private final Keyring keys = Keyring.generate();
    private Instant now = Instant.parse("2027-01-01T12:00:00Z");
    private final Clock clock = ((InstantSource) () -> now).withZone(ZoneOffset.UTC);
    private Database database;
    private Ledger ledger;
    private Searches searches;
    private RunRecord.Request run;

    @BeforeEach
    void open() {
        database = new Database(folder.resolve("ledger.db"), () -> {});
        ledger = new Ledger(database, keys::sign, clock);
        searches = new Searches(database);
        new OrgRecords(database, clock).take("acme", new OrgRecords.Owner("uid", "org-acme"), true);
        run = start("run-1");
    }

    @AfterEach
    void close() {
        database.close();
    }

    @Test
    void barsAreToScaleWithoutIdleTime() {
        operate("op-1", 100);
        now = now.plus(Duration.ofHours(1));
        begin("op-2", "");
        now = now.plusMillis(100);
        begin("op-2/1", "op-2");
        end("op-2/1", 40);
        end("op-2", 300);

        assertThat(Timeline.of(searches, run, RUN, now).bars())
                .extracting("left", "width")
                .containsExactly(tuple("0.00%", "25.00%"), tuple("25.00%", "75.00%"), tuple("50.00%", "10.00%"));
    }

    @Test
    void longRunOpensAtItsEndAndEveryOperationCanBeReached() {
        IntStream.rangeClosed(1, Timeline.SIZE + 2).forEach(number -> operate("op-" + number, 1));

        Timeline end = Timeline.of(searches, run, RUN, now);
        Timeline before = Timeline.of(searches, run, RUN.with("before", end.earlier()), now);

        assertThat(end.later()).isNull();
        assertThat(ids(end)).hasSize(Timeline.SIZE).startsWith("op-3");
        assertThat(before.earlier()).isNull();
        assertThat(ids(before)).containsExactly("op-1", "op-2");
        assertThat(Timeline.of(searches, run, RUN.with("after", before.later()), now))
                .isEqualTo(end);
        assertThat(ids(Timeline.of(searches, run, RUN.with("op", "op-2"), now))).startsWith("op-2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | update entries set body = replace(body, 'echo', 'evil')
            false | update entries set body = replace(body, 'echo', 'evil')
            true  | update entries set body = 'no JSON' where sequence = 2
            false | delete from entries where sequence = (select max(sequence) from entries)
            true  | delete from entries where sequence = 2
            true  | insert into entries select run_id, sequence + 1, org, body from entries order by sequence desc limit 1
            true  | delete from receipts
            """)
    void changedRecordsDoNotVerify(boolean finished, String change) {
        operate("op-1", 1);
        if (finished) {
            ledger.write(run.id(), writer -> writer.finish(Phase.SUCCEEDED, null, Json.object()));
        }
        assertThat(render("chain", verification())).contains("Chain verifies");

        Jdbi.create("jdbc:sqlite:" + folder.resolve("ledger.db")).useHandle(handle -> handle.execute(change));

        assertThat(render("chain", verification())).contains("does not verify").doesNotContain("Chain verifies");
    }

    @Test
    void everyPageShowsHostileTextAsText() {
        operate("op-1", 5);
        ledger.write(run.id(), writer -> {
            writer.artifact(Artifact.of(run, "op-1", "output", HOSTILE + ".png", HASH, 0, "none"), Json.object());
            writer.finish(Phase.REJECTED, Reason.MANIFEST_EXPIRED.because(HOSTILE), Json.object());
        });
        var file = new File("acme", run.id(), HOSTILE, "output", HASH.toString(), 5);
        var request = new CapabilityGrant.Request(
                "run-1",
                run.id(),
                HOSTILE,
                "op-1",
                "exec_argv",
                arguments().toString(),
                HASH.toString(),
                HOSTILE,
                HOSTILE,
                new CapabilityGrant.Page(HOSTILE, HOSTILE, HOSTILE, HASH.toString()));
        var waiting = new Searches.Waiting("acme", "org-acme", "run-1", run.id(), "op-1", 2, "uid", now);
        var manifest = new RunnerManifest();
        manifest.setMetadata(new ObjectMetaBuilder().withName("toolbox").build());
        var org = new OrgPage.Summary("acme", "production", "NotReady", HOSTILE, 0, 1, 2);

        assertThat(List.of(
                        render("runs", RunsPage.of(searches, List.of("acme"), Params.of("runs"), now)),
                        render("run", page(RUN.with("op", "op-1"))),
                        render("run", page(RUN.with("tab", "artifacts"))),
                        render("run", page(RUN.with("tab", "events"))),
                        render("artifact", Preview.of(file, HOSTILE.getBytes(UTF_8))),
                        render(
                                "approvals",
                                new Inbox.Page(
                                        List.of(new Approval(waiting, "grant", request, now, List.of(file), true, "")),
                                        11,
                                        10L,
                                        new Inbox.Outcome("acme", request, "Spent", HOSTILE))),
                        render("orgs", List.of(org)),
                        render(
                                "org",
                                new OrgPage(
                                        org,
                                        true,
                                        List.of(OrgPage.Signed.of(manifest, Optional.empty(), now)),
                                        Denials.of(searches, "acme", Period.DAY, now))),
                        render("trouble", new Inspector.Trouble(403, HOSTILE))))
                .allSatisfy(html -> assertThat(html)
                        .contains("&quot;&#39;&gt;&lt;x-evil&gt;{viewer.name}\\u001b")
                        .doesNotContain("<x-evil", "\u001b"));
    }

    @Test
    void approverSeesEveryUnusualCharacterSpelledOut() {
        assertThat(Approval.pieces(TextNode.valueOf("p\u0430y\r\n\\u0430")))
                .extracting("text", "marked")
                .containsExactly(
                        tuple("p", false),
                        tuple("\\u0430", true),
                        tuple("y", false),
                        tuple("\\u000d", true),
                        tuple("\n\\u0430", false));
    }

    @Test
    void deadLetterFilterKeepsOnlyThose() {
        ledger.write(
                start("dead").id(),
                writer -> writer.finish(
                        Phase.FAILED, Reason.MANIFEST_EXPIRED_WITH_GRACE_EXCEEDED.because("expired"), Json.object()));

        assertThat(listed("name", "")).hasSize(2);
        assertThat(listed("deadLetter", "true")).containsExactly("dead");
        assertThat(listed("name", " Run-1 ")).containsExactly("run-1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"phase", "runner", "reason", "last", "from", "until", "after"})
    void badFilterIsRefusedByName(String filter) {
        assertThatThrownBy(() -> listed(filter, "+999999999-01-01T00:00")).hasMessageContaining(filter + " can't be");
    }

    @Test
    void denialsAreStackedByReasonInTheirHour() {
        List.of(Reason.MANIFEST_EXPIRED, Reason.ORG_SUSPENDED, Reason.ORG_SUSPENDED, Reason.ORG_SUSPENDED)
                .forEach(reason -> ledger.write(
                        start("run-" + System.nanoTime()).id(),
                        writer -> writer.finish(Phase.REJECTED, reason.because("no"), Json.object())));

        assertThat(Denials.of(searches, "acme", Period.DAY, now.plus(Duration.ofHours(2)))
                        .boxes())
                .extracting("series.reason", "from", "x", "y", "height")
                .containsExactly(
                        tuple("org_suspended", now, "88.60%", "25.00%", "75.00%"),
                        tuple("manifest_expired", now, "88.60%", "0.00%", "25.00%"));
        assertThat(Denials.of(searches, "acme", Period.HOUR, now.plus(Duration.ofHours(2)))
                        .total())
                .isZero();
    }

    @Test
    void onlyBytesMakeAPicture() {
        var file = new File("acme", "run", "outputs/../\"a\r\n.png", "output", HASH.toString(), 8);

        assertThat(Preview.of(file, "\u0089PNG\r\n\u001a\n".getBytes(ISO_8859_1))
                        .imageType())
                .isEqualTo("image/png");
        assertThat(Preview.of(file, "<svg></svg>".getBytes(UTF_8)))
                .extracting("imageType", "text")
                .containsExactly("", "<svg></svg>");
        assertThat(file.safeName()).isEqualTo("_a__.png");
    }

    private RunRecord.Request start(String name) {
        return ledger.open(new RunRecord.Request(name, "acme", "org-acme", name, HOSTILE, HASH, HOSTILE, null))
                .request();
    }

    private void operate(String id, long millis) {
        begin(id, "");
        end(id, millis);
    }

    private void begin(String id, String parent) {
        ObjectNode about = about(id).put("parentOperationId", parent);
        ledger.write(run.id(), writer -> {
            writer.append(EventType.CAPABILITY_REQUESTED, about.deepCopy().set("args", arguments()));
            writer.request(id, HASH, null);
            writer.append(
                    EventType.CAPABILITY_GRANTED,
                    about(id).put("decision", "approved").put("decidedBy", HOSTILE));
            writer.append(EventType.EXEC_STARTED, about);
        });
    }

    private void end(String id, long millis) {
        ledger.write(run.id(), writer -> {
            writer.append(EventType.EXEC_FINISHED, about(id));
            writer.result(
                    id, about(id).put("status", "ok").put("durationMs", millis).put("stdout", HOSTILE), null);
        });
    }

    private static ObjectNode about(String id) {
        return Json.object().put("operationId", id).put("op", "exec_argv");
    }

    private static ObjectNode arguments() {
        return Json.object().set("argv", Json.MAPPER.valueToTree(List.of("echo", HOSTILE)));
    }

    private static List<String> ids(Timeline timeline) {
        return timeline.bars().stream().map(bar -> bar.step().id()).toList();
    }

    private List<String> listed(String filter, String value) {
        return RunsPage.of(searches, List.of("acme"), Params.of("runs").with(filter, value), now).rows().stream()
                .map(row -> row.request().name())
                .toList();
    }

    private RunPage page(Params here) {
        return RunPage.of(ledger, searches, ledger.run(run.id()).orElseThrow(), Optional.empty(), true, here, now);
    }

    private Verification verification() {
        return Verification.of(
                ledger,
                searches,
                new Receipts(database, keys::sign, clock),
                PublicKeys.parse(keys.pem()),
                ledger.run(run.id()).orElseThrow());
    }

    private static String render(String template, Object page) {
        return Templates.render(
                template, page, Params.of(template), Map.of("name", HOSTILE, "shortName", "ada", "waiting", 1L));
    }
}
