package dev.paddock.cli.doctor;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.cli.doctor.Finding.Result;
import dev.paddock.cli.kube.Org;
import dev.paddock.core.Json;
import dev.paddock.core.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The findings of one examination, layer by layer. */
record Report(Org org, String manifest, String run, List<Finding> findings) {
    Report {
        findings = findings.stream()
                .sorted(Comparator.comparing(finding -> finding.check().layer()))
                .toList();
    }

    boolean ok() {
        return findings.stream().noneMatch(finding -> finding.result().fails());
    }

    String table() {
        int width = findings.stream()
                .mapToInt(finding -> finding.check().name().length())
                .max()
                .orElse(1);
        String row = "%-11s %-" + width + "s  %-8s %s";
        var table = new StringBuilder(row.formatted("LAYER", "CHECK", "RESULT", "DETAIL")).append('\n');
        for (Finding finding : findings) {
            String result = finding.result().toString();
            table.append(row.formatted(
                                    finding.check().layer(),
                                    finding.check().name(),
                                    finding.result().fails() ? result.toUpperCase(Locale.ROOT) : result,
                                    Text.printable(finding.detail()))
                            .stripTrailing())
                    .append('\n');
        }
        String counts = List.of(Result.values()).stream()
                .filter(result -> count(result) > 0)
                .map(result -> count(result) + " " + result)
                .collect(Collectors.joining(", "));
        return table
                + "\n%s: %s (Org %s, manifest %s, run %s)"
                        .formatted(ok() ? "Passed" : "FAILED", counts, org.name(), manifest, run);
    }

    ObjectNode json() {
        ObjectNode json = Json.object()
                .put("ok", ok())
                .put("org", org.name())
                .put("manifest", manifest)
                .put("run", run);
        var checks = json.putArray("checks");
        findings.forEach(finding -> checks.addObject()
                .put("layer", finding.check().layer().toString())
                .put("check", finding.check().name())
                .put("result", finding.result().toString())
                .put("detail", finding.detail()));
        return json;
    }

    private long count(Result result) {
        return findings.stream().filter(finding -> finding.result() == result).count();
    }
}
