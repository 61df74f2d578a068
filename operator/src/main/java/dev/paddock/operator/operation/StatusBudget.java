package dev.paddock.operator.operation;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.Text;
import dev.paddock.crds.RunStatus;
import dev.paddock.operator.ledger.Artifact;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Consumer;

/** Keeps a status under 64 KiB whatever the run did. The latest operations keep the most. */
final class StatusBudget {
    private static final int STEP_BYTES = 40 << 10;
    private static final int ARTIFACT_BYTES = 10 << 10;
    private static final List<String> EXCERPTS = List.of("stdout", "stderr", "content", "body");
    private static final int SHORT_MESSAGE_BYTES = 80;

    private StatusBudget() {}

    static List<RunStatus.Step> steps(List<RunStatus.Step> summaries, boolean withExcerpts) {
        var steps = new ArrayList<>(summaries.stream()
                .map(step -> withExcerpts ? step : edited(step, tree -> tree.remove(EXCERPTS)))
                .toList());
        int size = steps.stream().mapToInt(StatusBudget::size).sum();
        for (int i = 0; size > STEP_BYTES && i < steps.size(); i++) {
            RunStatus.Step bare = edited(steps.get(i), tree -> {
                tree.remove(EXCERPTS);
                if (tree.has("message")) {
                    tree.put("message", Text.shortened(tree.get("message").asText(), SHORT_MESSAGE_BYTES));
                }
            });
            size += size(bare) - size(steps.set(i, bare));
        }
        while (size > STEP_BYTES) {
            size -= size(steps.removeFirst());
        }
        return List.copyOf(steps);
    }

    /** The latest version of each path, as many as fit, in the order of their making. */
    static List<RunStatus.Artifact> artifacts(List<Artifact> newestFirst) {
        var byPath = new LinkedHashMap<String, RunStatus.Artifact>();
        int size = 0;
        for (Artifact artifact : newestFirst) {
            var listed = new RunStatus.Artifact(artifact.path(), artifact.hash().toString(), artifact.size());
            if (!byPath.containsKey(listed.path())) {
                size += size(listed);
                if (size > ARTIFACT_BYTES) {
                    break;
                }
                byPath.put(listed.path(), listed);
            }
        }
        return List.copyOf(byPath.sequencedValues().reversed());
    }

    private static RunStatus.Step edited(RunStatus.Step step, Consumer<ObjectNode> edit) {
        ObjectNode tree = Json.MAPPER.valueToTree(step);
        edit.accept(tree);
        return Json.MAPPER.convertValue(tree, RunStatus.Step.class);
    }

    /** As the API server writes it, which escapes the characters of markup. */
    private static int size(Object value) {
        int size = 1;
        for (byte b : Json.bytes(value)) {
            size += b == '<' || b == '>' || b == '&' ? 6 : 1;
        }
        return size;
    }
}
