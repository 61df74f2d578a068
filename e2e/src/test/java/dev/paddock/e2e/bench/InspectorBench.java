package dev.paddock.e2e.bench;

import static dev.paddock.e2e.harness.Operations.op;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import dev.paddock.e2e.evidence.OpenRun;
import dev.paddock.e2e.evidence.ScratchRelease;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.inspector.Chromium;
import dev.paddock.e2e.inspector.Ui;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The Inspector's pages loading in Chromium, large beside small. Each small case fills one page too. */
@DisruptiveTest
@ExtendWith(Report.Extension.class)
class InspectorBench {
    private static final int SMALL = 100;

    /** Copies of a real run's row, put straight into the file, as real runs would take hours. */
    private static final String FILL = """
            import sqlite3, sys, uuid
            ledger = sqlite3.connect(sys.argv[1], timeout=60)
            ledger.row_factory = sqlite3.Row
            run = dict(ledger.execute('select * from runs order by created_at desc').fetchone())
            stored = ledger.execute('select count(*) from runs').fetchone()[0]
            ledger.executemany('insert into runs values (%s)' % ','.join(':' + column for column in run), (
                run | dict(id=str(uuid.uuid4()), name=f'run-{n}', pod_uid=None, idempotency_key=None,
                           created_at=run['created_at'] - n * 1000)
                for n in range(stored, int(sys.argv[2]))))
            ledger.commit()
            """;

    @Test
    void pages(TestOrg org, Report report) throws Exception {
        org.withToolbox("maxRuntimeMs: 900000");
        try (var release = ScratchRelease.onDisk();
                var ui = new Ui(org.serviceAccount("paddock-viewer"));
                var chromium = new Chromium()) {
            String small = runOf(org, SMALL);
            String large = runOf(org, 10_000);
            Page tab = ui.open(chromium.tab(), "");
            Samples few = load(tab, small, ".operation");
            report.add(
                    "Inspector: a run with 10000 operations",
                    load(tab, large, ".operation"),
                    "with " + SMALL,
                    few,
                    0.5);

            String ledger = release.file("ledger.db").toString();
            Command.run("python3", "-c", FILL, ledger, "" + SMALL).succeeded();
            few = load(tab, "runs", "tbody tr");
            Command.run("python3", "-c", FILL, ledger, "100000").succeeded();
            report.add("Inspector: the list of 100000 runs", load(tab, "runs", "tbody tr"), "of " + SMALL, few, 0.5);
        }
    }

    /** Returns the run's page. */
    private static String runOf(TestOrg org, int operations) {
        var run = new OpenRun(org, OpenRun.agent(org), "workspace-write");
        run.repeat(op("artifact_list", "path: outputs"), operations);
        run.close();
        return "run?org=" + org.name() + "&run=" + run.name();
    }

    private static Samples load(Page tab, String page, String rows) throws Exception {
        String address = Ui.address(tab, page);
        Samples samples = Samples.time(5, 20, () -> tab.navigate(address));
        assertThat(tab.locator(rows).count()).isGreaterThanOrEqualTo(50);
        return samples;
    }
}
