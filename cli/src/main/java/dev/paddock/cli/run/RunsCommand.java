package dev.paddock.cli.run;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.cli.api.PaddockApi;
import dev.paddock.cli.kube.KubeOptions;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.cli.print.Output;
import dev.paddock.core.Text;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "runs",
        description = "List runs from the ledger, newest first. It has those whose SandboxRun is gone too.",
        footer = {"", "Examples:", "  paddock runs --since 2h", "  paddock runs -A --runner-hash sha256:... -o json"})
public final class RunsCommand implements Callable<Integer> {
    private static final Pattern AGE =
            Pattern.compile("([0-9]{1,5}d)?((?:[0-9]{1,6}h)?(?:[0-9]{1,6}m)?(?:[0-9]{1,6}s)?)");

    @Option(
            names = {"-A", "--all-orgs"},
            description = "Those of every Org in which you may list runs.")
    boolean all;

    @Option(names = "--runner-hash", paramLabel = "HASH", description = "Only runs on the image with this digest.")
    @Nullable
    String runnerHash;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "Only runs since then: an age such as 90m or 7d, a date (UTC), or a time in RFC 3339.")
    @Nullable
    String since;

    @Mixin
    Output output;

    @Mixin
    KubeOptions kube;

    @Override
    public Integer call() throws IOException {
        String query = "?since=" + (since == null ? Instant.EPOCH : moment(since, Instant.now()))
                + (runnerHash == null ? "" : "&runnerHash=" + PaddockApi.escaped(runnerHash));
        var runs = new ArrayList<JsonNode>();
        try (Kubernetes kubernetes = kube.connect()) {
            String path = all ? "/v1/runs" : PaddockApi.path(kube.org(kubernetes), "runs");
            new PaddockApi(kubernetes).list(path + query, output.isJson() ? run -> output.print(run, "") : runs::add);
        }
        List<String> columns =
                List.of("org", "name", "manifest", "phase", "reason", "operationCount", "createdAt", "requestedBy");
        output.table(runs, columns.subList(all ? 0 : 1, columns.size()));
        return 0;
    }

    static Instant moment(String text, Instant now) {
        Matcher age = AGE.matcher(text);
        try {
            if (age.matches()) {
                return now.minus(Duration.parse("P" + requireNonNullElse(age.group(1), "")
                        + (age.group(2).isEmpty() ? "" : "T" + age.group(2))));
            }
            return Instant.parse(text.contains("T") ? text : text + "T00:00:00Z");
        } catch (DateTimeParseException _) {
            throw new IllegalArgumentException(
                    "--since %s must be an age such as 90m or 7d, a date, or a time such as 2027-01-05T10:00:00Z"
                            .formatted(Text.quoted(text)));
        }
    }
}
