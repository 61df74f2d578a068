package dev.paddock.e2e;

import static dev.paddock.e2e.harness.Json.yaml;
import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Operations.exec;
import static dev.paddock.e2e.harness.Operations.op;
import static dev.paddock.e2e.harness.Operations.python;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.ClusterTest;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Hashes;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Manifest;
import dev.paddock.e2e.harness.Operations;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.Run;
import dev.paddock.e2e.harness.TestOrg;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The main job: a run goes in through kubectl, and its results come out in the status, Events and ledger. */
@ClusterTest
class RunIT {

    @Test
    void exampleNormalisesTheCsv(TestOrg org) throws IOException {
        org.withToolbox();
        ObjectNode example = yaml(Files.readString(Env.file("examples/runs/normalize.yaml")));
        example.withObjectProperty("metadata").put("namespace", org.namespace());

        Run run = new Run(org, Kube.apply(example)).awaitSuccess();

        byte[] result = run.artifact("outputs/result.json");
        assertThat(Json.parse(new String(result, UTF_8))).isEqualTo(Json.parse("""
                [{"name": "Ada Lovelace", "email": "ada@example.com"},
                 {"name": "Grace Hopper", "email": "grace@example.com"}]"""));
        assertThat(run.stdout(1)).isEqualTo("3 rows, 2 customers\n");
        assertThat(run.operation(1).path("id").asText()).isEqualTo("op-1");
        assertThat(run.operation(1).path("exitCode").asInt(-1)).isZero();
        JsonNode listed = Json.where(run.status().path("artifacts"), "path", "outputs/result.json")
                .getFirst();
        assertThat(listed.path("hash").asText()).isEqualTo(Hashes.of(result));
        assertThat(listed.path("size").asInt()).isEqualTo(result.length);
        assertThat(kubectl("get", "paddock", "--namespace", org.namespace()).succeeded())
                .containsPattern("normalize .*Succeeded");
        org.awaitNoPods();
    }

    @Test
    void statusAndLedgerSayWhichRunnerDidTheWork(TestOrg org) {
        org.apply().awaitReady();
        Manifest manifest = org.toolbox().sign();
        JsonNode accepted = manifest.apply().awaitReady().path("status");

        Run run = org.run(exec("true")).awaitSuccess();

        assertThat(org.resource().get().at("/status/policyHash").asText()).isEqualTo(Hashes.of("{}"));
        assertThat(accepted.path("manifestHash").asText()).isEqualTo(manifest.hash());
        assertThat(accepted.path("runnerIdentity").asText()).startsWith("paddock-runner-production-");
        JsonNode finished =
                Json.where(run.events(), "type", "sandbox.exec.finished").getFirst();
        for (JsonNode record : List.of(run.status().path("runner"), finished)) {
            assertThat(record.path("runnerHash").asText()).isEqualTo(Manifest.toolboxHash());
            assertThat(record.path("manifestHash").asText()).isEqualTo(manifest.hash());
            assertThat(record.path("policyHash").asText()).isEqualTo(org.policyHash());
        }
        assertThat(run.eventTypes())
                .contains("runner.selected", "runner.started", "runner.policy.loaded", "runner.manifest.loaded");
        run.assertChainIsWhole();
    }

    @Test
    void kubectlExplainsARunWithoutTheOperatorsLog(TestOrg org) {
        org.withToolbox();

        Run good = org.run(exec("true")).awaitSuccess();
        Run bad = org.run(python("import sys; sys.exit('no such customer')")).await("Failed", "exit_nonzero");

        assertThat(Resource.condition(good.resource().get(), "Complete")
                        .path("status")
                        .asText())
                .isEqualTo("True");
        JsonNode failed = Resource.condition(bad.resource().get(), "Failed");
        assertThat(failed.path("status").asText()).isEqualTo("True");
        assertThat(failed.path("reason").asText()).isEqualTo("ExitNonzero");
        assertThat(bad.resource().awaitEvent("ExitNonzero").path("type").asText())
                .isEqualTo("Warning");
        assertThat(bad.resource().describe()).contains("exit_nonzero", "no such customer");
        assertThat(kubectl("get", "sandboxrun", bad.name(), "--namespace", org.namespace())
                        .succeeded())
                .contains("Failed", "exit_nonzero");
    }

    @Test
    void firstFailureEndsTheRunUnlessItMayFail(TestOrg org) {
        org.withToolbox();

        Run run = org.run(Operations.mayFail(exec("cat", "absent")), exec("true"), exec("cat", "absent"), exec("true"));

        assertThat(run.await("Failed", "exit_nonzero").outcomes())
                .containsExactly("exit_nonzero", "ok", "exit_nonzero");
        assertThat(run.eventTypes("op-4")).isEmpty();
    }

    @Test
    void artifactOperationsWriteReadAndList(TestOrg org) {
        org.withToolbox();

        Run run = org.run(
                        op("artifact_write", "{path: outputs/a/note.txt, content: hello}"),
                        op("artifact_read", "path: outputs/a/note.txt"),
                        op("artifact_list", "{path: outputs, recursive: true}"),
                        op("artifact_read", "path: outputs/absent"))
                .await("Failed", "not_found");

        assertThat(run.outcomes()).containsExactly("ok", "ok", "ok", "not_found");
        assertThat(run.artifact("outputs/a/note.txt")).asString(UTF_8).isEqualTo("hello");
        assertThat(run.events().toString())
                .as("events hold hashes, never content")
                .contains(Hashes.of("hello"))
                .doesNotContain("hello");
    }

    @Test
    void inputsArriveByteForByteUnderAnySpellingOfTheirPath(TestOrg org) {
        org.withToolbox();
        String text = "\uFEFFname\r\nZoë \r\n";
        byte[] latin1 = {'Z', 'o', (byte) 0xEB, '\r', '\n', 0, (byte) 0xFF};
        Kube.create(org.resource("v1", "ConfigMap", "files")
                .with("{data: {text: %s}, binaryData: {latin1: '%s'}}"
                        .formatted(Json.tree(text), Base64.getEncoder().encodeToString(latin1))));

        Run run = org.run(
                        """
                inputs:
                  - {path: inputs/café.csv, text: %s}
                  - {path: "./inputs//我的 文件.csv", configMapKeyRef: {name: files, key: text}}
                  - {path: /workspace/inputs/latin1.csv, configMapKeyRef: {name: files, key: latin1}}
                  - {path: inputs/empty, text: ""}
                """.formatted(Json.tree(text)),
                        python(
                                "import shutil; shutil.copytree('inputs', 'outputs/copy', copy_function=shutil.copyfile)"))
                .awaitSuccess();

        assertThat(run.artifact("outputs/copy/café.csv")).isEqualTo(text.getBytes(UTF_8));
        assertThat(run.artifact("outputs/copy/我的 文件.csv")).isEqualTo(text.getBytes(UTF_8));
        assertThat(run.artifact("outputs/copy/latin1.csv")).isEqualTo(latin1);
        assertThat(run.artifact("outputs/copy/empty")).isEmpty();
    }

    @Test
    void artifactOfOneRunIsAnInputOfTheNextButNotInAnotherOrg(TestOrg org, TestOrg other) {
        org.withToolbox()
                .run(op("artifact_write", "{path: outputs/a, content: handed on}"))
                .awaitSuccess();
        String inputs = "inputs: [{path: inputs/a, artifactRef: '%s'}]".formatted(Hashes.of("handed on"));

        assertThat(org.run(inputs, exec("cat", "inputs/a")).awaitSuccess().stdout(1))
                .isEqualTo("handed on");
        other.withToolbox().run(inputs, exec("cat", "inputs/a")).await("Pending", "input_not_found");
    }

    @Test
    void statusStaysSmallWhenAHundredOperationsPrintMegabytes(TestOrg org) {
        org.withToolbox();
        var operations = new ArrayList<JsonNode>();
        operations.add(python("""
                open('tmp/noise', 'w').write('\\x01"<é' * 8000)
                for i in range(300): open(f'outputs/{i:0200}', 'w').write(str(i))
                """));
        Stream.generate(() -> exec("cat", "tmp/noise")).limit(99).forEach(operations::add);

        Run run = org.run(operations.toArray(JsonNode[]::new)).awaitSuccess();

        assertThat(run.status().toString().getBytes(UTF_8).length).isLessThan(64 * 1024);
        assertThat(run.outcomes()).hasSize(100).containsOnly("ok");
        assertThat(Json.texts(run.artifacts(), "path"))
                .filteredOn(path -> path.startsWith("outputs/"))
                .hasSize(300);
        run.assertChainIsWhole();
    }

    @Test
    void largeBinaryOutputBecomesAnExactArtifact(TestOrg org) {
        byte[] expected = new byte[256 * 400];
        IntStream.range(0, expected.length).forEach(i -> expected[i] = (byte) i);

        Run run = org.withToolbox()
                .run(python("import sys; sys.stdout.buffer.write(bytes(range(256)) * 400)"))
                .awaitSuccess();

        assertThat(Json.texts(run.artifacts(), "hash")).contains(Hashes.of(expected));
        assertThat(org.artifact(Hashes.of(expected))).isEqualTo(expected);
    }

    @Test
    void outputsOfAFailedOperationAreKept(TestOrg org) {
        Run run = org.withToolbox()
                .run(python("open('outputs/partial', 'w').write('half'); raise SystemExit(3)"))
                .await("Failed", "exit_nonzero");

        assertThat(run.operation(1).path("exitCode").asInt()).isEqualTo(3);
        assertThat(run.artifact("outputs/partial")).asString(UTF_8).isEqualTo("half");
    }

    @Test
    void pythonAndJqWorkConfined(TestOrg org) {
        Run run = org.withToolbox()
                .run(
                        """
                inputs:
                  - path: scripts/sum.py
                    text: |
                      import json, multiprocessing, sqlite3, tempfile
                      if __name__ == '__main__':
                          with multiprocessing.Pool(2) as pool, tempfile.TemporaryDirectory() as folder:
                              database = sqlite3.connect(folder + '/numbers.db')
                              database.execute('create table numbers(n)')
                              database.executemany('insert into numbers values(?)', [[n] for n in pool.map(abs, [-1, -2, -3])])
                              database.commit()
                              total, = database.execute('select sum(n) from numbers').fetchone()
                              with open('outputs/sum.json', 'w') as out:
                                  json.dump({'total': total, 'folder': folder}, out)
                """,
                        exec("python", "scripts/sum.py"),
                        exec("jq", "-c", "[.total, (.folder | test(\"^/workspace/tmp/\"))]", "outputs/sum.json"));

        assertThat(run.awaitSuccess().stdout(2)).isEqualTo("[6,true]\n");
    }
}
