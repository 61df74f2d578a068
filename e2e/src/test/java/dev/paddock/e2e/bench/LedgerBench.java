package dev.paddock.e2e.bench;

import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.e2e.evidence.Auditor;
import dev.paddock.e2e.evidence.OpenRun;
import dev.paddock.e2e.evidence.ScratchRelease;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.DisruptiveTest;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Reading a large ledger beside a small one, and exporting many events beside few. */
@DisruptiveTest
@ExtendWith(Report.Extension.class)
class LedgerBench {
    private static final int SMALL = 50_000;
    private static final int LARGE = Integer.getInteger("ledger.entries", 5_000_000);
    private static final int FEW = 4_000;
    private static final int MANY = 16_000;
    /** Smaller than either export. */
    private static final String HEAP = "-Xmx16m";

    /** Entries of other runs, 20 to each. They are put straight into the file, as real runs would take hours. */
    private static final String FILL = """
            import sqlite3, sys, uuid
            ledger = sqlite3.connect(sys.argv[1], timeout=60)
            ledger.execute('pragma cache_size = -500000')
            missing = int(sys.argv[2]) - ledger.execute('select count(*) from entries').fetchone()[0]
            for start in range(0, missing, 500_000):
                runs = (str(uuid.uuid4()) for _ in range(min(500_000, missing - start) // 20))
                ledger.executemany("insert into entries values (?, ?, 'filler', printf('%700s', ''))",
                                   ((run, sequence) for run in runs for sequence in range(1, 21)))
                ledger.commit()
            """;

    @Test
    void growingLedger(TestOrg org, Report report) throws Exception {
        org.withToolbox();
        try (var release = ScratchRelease.onDisk()) {
            Path ledger = release.file("ledger.db");
            Run run = org.run(exec("true"), exec("true"), exec("true")).awaitSuccess();
            Samples small = read(run, ledger, SMALL);

            long before = Files.size(ledger);
            long none = exportAndVerify(org);
            operate(org, FEW);
            long few = exportAndVerify(org);
            operate(org, MANY - FEW);
            long many = exportAndVerify(org);
            report.add(
                    "Export and verify, %s: each 1000 of %d operations".formatted(HEAP, MANY),
                    Samples.ofNanos((many - none) * 1000 / MANY),
                    "each 1000 of " + FEW,
                    Samples.ofNanos((few - none) * 1000 / FEW),
                    0.8);
            IO.println(
                    "The ledger grew by %d bytes for each operation.".formatted((Files.size(ledger) - before) / MANY));

            report.add(
                    "One run's events among %d".formatted(LARGE),
                    read(run, ledger, LARGE),
                    "among " + SMALL,
                    small,
                    0.5);
        }
    }

    private static Samples read(Run run, Path ledger, int entries) throws Exception {
        Command.run("python3", "-c", FILL, ledger.toString(), "" + entries).succeeded();
        return Samples.time(2000, 500, () -> assertThat(run.events()).hasSizeGreaterThan(15));
    }

    private static void operate(TestOrg org, int operations) {
        var run = new OpenRun(org, OpenRun.agent(org), "workspace-write");
        run.repeat(op("artifact_list", "path: outputs"), operations);
        run.close();
    }

    private static long exportAndVerify(TestOrg org) throws Exception {
        var auditor = new Auditor();
        String script =
                "export PADDOCK_JAVA_OPTIONS=$0; paddock audit export --org \"$1\" >\"$2\" && paddock verify receipt \"$2\" --key \"$3\"";
        String file = auditor.save("export", "");
        return Samples.time(
                        0,
                        3,
                        () -> Command.run("bash", "-c", script, HEAP, org.name(), file, auditor.keys())
                                .succeeded())
                .median();
    }
}
