package dev.paddock.e2e.shell;

import static dev.paddock.e2e.shell.Results.ok;
import static dev.paddock.e2e.shell.Results.stdout;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Hashes;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Real programs do their ordinary work under the confinement. */
class ProgramsTest extends OnEachKernel {

    @Test
    void python() {
        write("scripts/work.py", """
                import multiprocessing, os, shutil, sqlite3, ssl, subprocess, tempfile, asyncio
                if __name__ == '__main__':
                    for method in 'fork', 'forkserver', 'spawn':
                        with multiprocessing.get_context(method).Pool(2) as pool:
                            print(pool.map(abs, [-1, -2]))
                    with tempfile.TemporaryDirectory() as folder, sqlite3.connect(folder + '/db') as db:
                        db.executescript('pragma journal_mode=wal; create table t(n); insert into t values (7)')
                        print(db.execute('select n from t').fetchone())
                    shutil.copytree('scripts', 'outputs/copy')
                    print(asyncio.run(asyncio.sleep(0, 'awake')), subprocess.check_output(['echo', 'hi']))
                """);

        assertThat(stdout(shell().exec("python", "scripts/work.py")))
                .isEqualTo("[1, 2]\n".repeat(3) + "(7,)\nawake b'hi\\n'\n");
    }

    @Test
    void jqAndStandardInput() {
        Shell shell = shell();
        String large = "x".repeat(1_000_000);

        assertThat(stdout(shell.op("exec_argv", "{argv: [jq, -c, 'map(. * 2)'], stdin: '[1, 2]'}")))
                .isEqualTo("[2,4]\n");
        assertThat(stdout(shell.op("exec_argv", "{argv: [cat, /dev/stdin], stdin: a}")))
                .isEqualTo("a");
        assertThat(stdout(shell.exec("cat")))
                .as("it doesn't read the shell's input")
                .isEmpty();
        assertThat(shell.op("exec_argv", "{argv: [cat], stdin: %s}".formatted(large))
                        .at("/artifacts/0/hash")
                        .asText())
                .isEqualTo(Hashes.of(large));
        ok(shell.op("exec_argv", "{argv: ['true'], stdin: %s}".formatted(large)));
    }

    @Test
    void git() {
        Shell shell = shell("allowedExecutables: [git]", "--mode", "workspace-write");
        write("tmp/repo/a", "text");

        for (String command :
                List.of("init -q", "add a", "-c user.name=A -c user.email=a@example.com commit -qm first", "gc -q")) {
            ok(shell.exec(("git -C tmp/repo " + command).split(" ", -1)));
        }

        assertThat(stdout(shell.exec("git", "-C", "tmp/repo", "log", "--format=%s")))
                .isEqualTo("first\n");
    }

    @Test
    void node() {
        JsonNode result = shell("allowedExecutables: [node, echo]", "--mode", "workspace-write")
                .exec("node", "-e", """
                const { Worker } = require('node:worker_threads');
                require('node:fs/promises').writeFile('outputs/a', require('node:crypto').hash('sha256', 'a'));
                new Worker('console.log(require("node:child_process").execFileSync("echo", ["hi"]) + "")', { eval: true });
                """);

        assertThat(stdout(result)).isEqualTo("hi\n\n");
        assertThat(workspace.resolve("outputs/a")).hasContent(Hashes.of("a").substring("sha256:".length()));
    }
}
