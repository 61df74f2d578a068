package dev.paddock.cli.audit;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.core.Text;
import dev.paddock.core.receipt.Audit;
import dev.paddock.core.receipt.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Says for people what verified records hold. */
final class Verdicts {
    private Verdicts() {}

    static String export(Audit.Summary export) {
        String removed =
                export.removed() == 0 ? "" : "; a tombstone stands for %d earlier receipts".formatted(export.removed());
        return Text.printable("the records of Org %s as of %s: %d runs, %d events%s"
                .formatted(export.org(), export.time(), export.runs(), export.events(), removed));
    }

    static String tombstone(Statement tombstone) {
        JsonNode facts = tombstone.predicate();
        return Text.printable("the tombstone of Org %s: its first %d receipts were removed at %s, %s"
                .formatted(
                        tombstone.org(),
                        tombstone.place("removed").length(),
                        facts.path("time").asText(),
                        facts.has("erasedBy")
                                ? "by " + facts.get("erasedBy").asText()
                                : "after a retention of "
                                        + facts.path("retention").asText()));
    }

    static String receipt(Statement receipt, boolean withEvents) {
        JsonNode facts = receipt.predicate();
        var lines = new ArrayList<String>();
        lines.add("the receipt of run %s in Org %s"
                .formatted(facts.at("/run/name").asText(), receipt.org()));
        add(
                lines,
                "outcome",
                (facts.at("/run/phase").asText() + " " + facts.at("/run/reason").asText()).strip());
        add(lines, "finished", facts.at("/run/finishedAt").asText());
        add(lines, "requester", facts.at("/run/requestedBy").asText());
        add(
                lines,
                "manifest",
                (facts.at("/manifest/name").asText() + " "
                                + facts.at("/manifest/hash").asText())
                        .strip());
        add(lines, "policy", facts.at("/policy/hash").asText());
        add(lines, "runner", facts.at("/runner/hash").asText());
        for (JsonNode approval : facts.path("approvals")) {
            add(
                    lines,
                    "decision",
                    "%s %s by %s"
                            .formatted(
                                    approval.path("operationId").asText(),
                                    approval.path("decision").asText(),
                                    approval.path("decidedBy").asText()));
        }
        add(
                lines,
                "events",
                receipt.place("events").length() + (withEvents ? ", all as signed" : ", not checked without --events"));
        return lines.stream().map(Text::printable).collect(Collectors.joining("\n"));
    }

    private static void add(List<String> lines, String label, String value) {
        if (!value.isEmpty()) {
            lines.add("  %-10s %s".formatted(label, value));
        }
    }
}
