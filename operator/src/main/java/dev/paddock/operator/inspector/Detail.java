package dev.paddock.operator.inspector;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.Text;
import dev.paddock.core.ledger.EventType;
import dev.paddock.operator.ledger.Ledger;
import dev.paddock.operator.ledger.OperationRecord;
import dev.paddock.operator.ledger.RunRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * All that is known of one operation.
 *
 * @param more whether it may have entries beyond {@code entries}
 */
record Detail(
        RunRecord.Request run,
        Step step,
        List<Block> arguments,
        List<Block> outputs,
        List<File> files,
        List<Entry> entries,
        boolean more) {
    private static final int MAX_ENTRIES_READ = 200;
    private static final int ENTRIES_PER_READ = 20;
    private static final int MAX_BLOCK_BYTES = 64 << 10;
    private static final List<String> STREAMS = List.of("stdout", "stderr", "content", "body", "text");

    /** The fields of a result that are shown elsewhere. */
    private static final List<String> SHOWN = List.of(
            "id",
            "op",
            "status",
            "reason",
            "message",
            "rule",
            "eventType",
            "durationMs",
            "artifacts",
            "exitCode",
            "httpStatus",
            "contentBase64",
            "bodyBase64");

    record Block(String name, String text) {}

    static Detail of(Ledger ledger, RunRecord.Request run, Step step) {
        var entries = new ArrayList<JsonNode>();
        boolean complete = false;
        for (int read = 0; read < MAX_ENTRIES_READ && !complete; read += ENTRIES_PER_READ) {
            List<String> page = ledger.entries(run.id(), step.sequence() - 1 + read, ENTRIES_PER_READ);
            page.stream()
                    .map(Json::read)
                    .filter(entry -> entry.path("operationId").asText().equals(step.id()))
                    .forEach(entries::add);
            complete = page.size() < ENTRIES_PER_READ || entries.stream().anyMatch(Detail::isLast);
        }
        Optional<JsonNode> result = ledger.operation(run.id(), step.id()).map(OperationRecord::result);
        Stream<File> recorded = entries.stream()
                .filter(entry -> Entry.is(entry, EventType.ARTIFACT_CREATED))
                .map(File::of);
        // A command's own entries may lie behind those of its child's many calls.
        Stream<File> named = result.stream()
                .flatMap(found -> found.path("artifacts").valueStream())
                .map(Entry::new)
                .map(file -> new File(
                        run.org(),
                        run.id(),
                        file.field("path"),
                        file.field("kind"),
                        file.field("hash"),
                        file.tree().path("size").asLong()));
        return new Detail(
                run,
                step,
                step.arguments()
                        .propertyStream()
                        .map(each -> argument(each.getKey(), each.getValue()))
                        .toList(),
                result.map(Detail::outputs).orElse(List.of()),
                Stream.concat(recorded, named).distinct().toList(),
                entries.stream().map(Entry::new).toList(),
                !complete);
    }

    private static boolean isLast(JsonNode entry) {
        return Entry.is(entry, EventType.EXEC_FINISHED) || Entry.is(entry, EventType.EXEC_DENIED);
    }

    private static Block argument(String name, JsonNode value) {
        return new Block(name, value.isTextual() ? value.asText() : value.toString());
    }

    private static List<Block> outputs(JsonNode result) {
        ObjectNode rest = result.<ObjectNode>deepCopy().remove(SHOWN).remove(STREAMS);
        if (!rest.path("truncated").asBoolean()) {
            rest.remove("truncated");
        }
        return Stream.concat(
                        STREAMS.stream()
                                .map(name -> new Block(name, result.path(name).asText())),
                        Stream.of(new Block("result", rest.isEmpty() ? "" : Words.pretty(rest))))
                .filter(block -> !block.text().isEmpty())
                .map(block -> new Block(block.name(), Text.shortened(block.text(), MAX_BLOCK_BYTES)))
                .toList();
    }
}
