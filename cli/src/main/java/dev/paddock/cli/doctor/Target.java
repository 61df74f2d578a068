package dev.paddock.cli.doctor;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.cli.kube.Conditions;
import dev.paddock.cli.kube.Org;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The RunnerManifest that the battery runs under. */
record Target(JsonNode resource) {
    private static final String NEEDS = "exec_argv with the executable python or python3";

    /** The one named, or else the first that can run the probes, and a ready one if there is any. */
    static Target choose(JsonNode list, Optional<String> name, Org org) throws IOException {
        List<Target> named = list.path("items")
                .valueStream()
                .map(Target::new)
                .filter(target -> name.map(target.name()::equals).orElse(true))
                .toList();
        if (name.isPresent() && named.isEmpty()) {
            throw new IOException("Org %s has no RunnerManifest %s".formatted(org.name(), name.get()));
        }
        return named.stream()
                .filter(target -> target.allows("exec_argv") && target.python().isPresent())
                .min(Comparator.comparing((Target target) -> !Conditions.isTrue(target.resource(), "Ready"))
                        .thenComparing(Target::name))
                .orElseThrow(() -> new IOException(
                        name.isPresent()
                                ? "the manifest %s doesn't allow %s, which the probes need".formatted(name.get(), NEEDS)
                                : "no manifest of Org %s allows %s, which the probes need; sign one for the toolbox image"
                                        .formatted(org.name(), NEEDS)));
    }

    String name() {
        return resource.at("/metadata/name").asText();
    }

    Optional<String> python() {
        return Stream.of("python", "python3")
                .filter(program -> lists("allowedExecutables", program))
                .findFirst();
    }

    boolean allows(String operation) {
        return lists("allowedOps", operation);
    }

    /** Whether a run that names no mode is under {@code network-off}. */
    boolean isOfflineByDefault() {
        return lists("sandboxModes", "network-off") || !lists("sandboxModes", "network-proxy-only");
    }

    JsonNode signed(String field) {
        return resource.at("/spec/manifest").path(field);
    }

    private boolean lists(String field, String value) {
        return signed(field).valueStream().map(JsonNode::asText).anyMatch(value::equals);
    }
}
