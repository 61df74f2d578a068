package dev.paddock.e2e.shell;

import static dev.paddock.e2e.harness.Json.texts;
import static dev.paddock.e2e.shell.Results.denied;
import static dev.paddock.e2e.shell.Results.ok;
import static dev.paddock.e2e.shell.Results.stdout;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the standalone shell makes of the lines that it is given. */
class EnvelopesTest extends OnEachKernel {

    private static final String GOOD = "{\"op\":\"artifact_list\",\"args\":{}}";

    @Test
    void exampleEnvelopesRunAsWritten() {
        write("inputs/customer.csv", "name\nada\n");
        write("scripts/normalize.py", "import sys; print(open(sys.argv[1]).read().title(), end='')");
        Shell shell = shell();

        JsonNode read = ok(shell.ask("""
                {"id": "op_123", "runId": "run_456", "correlationId": "corr_789", "op": "artifact_read", \
                "args": {"path": "inputs/customer.csv", "maxBytes": 1048576}, \
                "policyDecisionRef": "pol_abc", "createdAt": "2026-05-19T00:00:00Z"}"""));
        JsonNode written = ok(shell.ask("""
                {"op": "artifact_write", "args": {"path": "outputs/result.json", "contentRef": "%s", \
                "maxBytes": 1048576}}""".formatted(read.get("hash").asText())));
        JsonNode listed = ok(shell.ask("""
                {"op": "artifact_list", "args": {"path": "inputs/"}}"""));
        JsonNode ran = shell.ask("""
                {"op": "exec_argv", "args": {"argv": ["python", "scripts/normalize.py", "inputs/customer.csv"], \
                "cwd": "/workspace", "network": "off", "timeoutMs": 30000, "maxOutputBytes": 262144}}""");

        assertThat(read.get("id").asText()).isEqualTo("op_123");
        assertThat(read.get("content").asText()).isEqualTo("name\nada\n");
        assertThat(written.at("/artifacts/0/hash")).isEqualTo(read.get("hash"));
        assertThat(texts(listed.get("entries"), "path")).containsExactly("inputs/customer.csv");
        assertThat(stdout(ran)).isEqualTo("Name\nAda\n");
    }

    /** Single quotes stand for double ones. */
    private record Bad(String line, String reason, String cause) {
        Bad(String line, String cause) {
            this(line, "invalid_request", cause);
        }
    }

    @Test
    void eachBadLineGetsOneDenialThatNamesTheCause() {
        String read = "{'op':'artifact_read','args':{%s}}";
        String exec = "{'op':'exec_argv','args':{%s}}";
        String write = "{'op':'artifact_write','args':{'path':'outputs/a'%s}}";
        Shell shell = shell();

        for (Bad bad : List.of(
                new Bad("ls -l", "not valid JSON"),
                new Bad("{'op':'artifact_list'", "not valid JSON"),
                new Bad("{'op':'artifact_list'} {}", "not valid JSON"),
                new Bad("{'op':'\\ud800'}", "not valid JSON"),
                new Bad("[]", "must be an object"),
                new Bad("{}", "op is required"),
                new Bad("{'cmd':'ls'}", "cmd"),
                new Bad("{'op':'artifact_list','op':'exec_argv'}", "duplicate key \"op\""),
                new Bad(read.formatted("'path':'a','p\\u0061th':'b'"), "duplicate key \"path\""),
                new Bad(read.formatted("'path':'a\\u0000b'"), "NUL"),
                new Bad(exec.formatted("'argv':['echo','a\\u0000b']"), "NUL"),
                new Bad(read.formatted(""), "args.path is required"),
                new Bad(read.formatted("'path':''"), "empty"),
                new Bad(read.formatted("'path':7"), "args.path must be a string"),
                new Bad(read.formatted("'path':'%s'".formatted("a/".repeat(3000))), "longer than"),
                new Bad(read.formatted("'path':'a','maxByte':1"), "args.maxByte"),
                new Bad(read.formatted("'path':'a','maxBytes':'1'"), "args.maxBytes must be a number"),
                new Bad(read.formatted("'path':'a','offset':-1"), "args.offset must not be negative"),
                new Bad(read.formatted("'path':'a','maxBytes':1e999"), "args.maxBytes"),
                new Bad(exec.formatted("'argv':['true'],'timeoutMs':99999999999999999999"), "args.timeoutMs"),
                new Bad(exec.formatted("'argv':['true'],'timeoutMs':0"), "args.timeoutMs"),
                new Bad(exec.formatted("'argv':['sleep',5]"), "quote it"),
                new Bad(exec.formatted("'argv':[]"), "args.argv"),
                new Bad(exec.formatted("'argv':['true'],'network':true"), "args.network"),
                new Bad(exec.formatted("'argv':['true'],'env':{}"), "args.env"),
                new Bad(write.formatted(""), "exactly one"),
                new Bad(write.formatted(",'content':'a','contentBase64':'YQ=='"), "exactly one"),
                new Bad(write.formatted(",'contentBase64':'*'"), "base64"),
                new Bad("{'op':'artifact_list','args':[]}", "args must be an object"),
                new Bad("{'op':'artifact_list','proxyToken':'t'}", "proxyToken"),
                new Bad("{'args':" + "[".repeat(100_000), "64 levels"),
                new Bad("{'op':'shell'}", "unknown_op", "shell"),
                new Bad("{'op':'http_request','args':{}}", "op_not_allowed", "cluster"),
                new Bad("{'op':'browser_step','args':{}}", "op_not_allowed", "cluster"),
                new Bad("{'args':[" + "0,".repeat(200_000) + "0]}", "too_large", "values"),
                new Bad("x".repeat(9 << 20), "too_large", "4 MiB"))) {
            assertThat(denied(shell.ask(bad.line().replace('\'', '"')), bad.reason()))
                    .contains(bad.cause());
            ok(shell.ask(GOOD));
        }
        assertThat(shell.exchange("{\"op\":\"é\"}".getBytes(ISO_8859_1))).contains("not valid JSON");
        assertThat(shell.exit()).isZero();
    }

    @Test
    void lineMayBeFourMebibytesAndNoMore() {
        Shell shell = shell();
        String longest = GOOD + " ".repeat((4 << 20) - GOOD.length());

        ok(shell.ask(longest));
        denied(shell.ask(longest + " "), "too_large");
    }

    @Test
    void linesAsEditorsLeaveThem() throws IOException {
        Path manifest = write(
                "../manifest.json",
                "\uFEFF" + Shell.manifest("networkPolicy: off").toPrettyString());

        String results = Command.run(
                        "\uFEFF" + GOOD + "\r\n\r\n\n" + GOOD,
                        List.of(
                                "env",
                                "PATH=" + Programs.toolbox() + "/bin",
                                Programs.shell().toString(),
                                "--manifest=" + manifest,
                                "--workspace=" + workspace))
                .succeeded();

        assertThat(results.lines().map(Json::parse)).hasSize(2).allSatisfy(Results::ok);
        try (var files = Files.list(workspace)) {
            assertThat(files).as("nothing of the shell's own is left").hasSize(4);
        }
    }

    @Test
    void operationThatTheManifestLeavesOutIsDenied() {
        Shell shell = shell("allowedOps: [artifact_list]");

        denied(shell.exec("true"), "op_not_allowed");
        ok(shell.ask(GOOD));
    }

    @Test
    void badOptionsAreNamed() {
        String shell = Programs.shell().toString();

        assertThat(Command.run(shell).failed()).contains("--manifest");
        assertThat(Command.run(shell, "--mood", "x").failed()).contains("--mood");
        assertThat(Command.run(shell, "--connect").failed()).contains("PADDOCK_GATEWAY");
        assertThat(Command.run(shell, "--manifest", "none.json", "--workspace", ".")
                        .failed())
                .contains("none.json");
    }
}
