package dev.paddock.operator.inspector;

import dev.paddock.operator.api.Caller;
import dev.paddock.operator.api.Right;
import dev.paddock.operator.ledger.Phase;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;

/**
 * Who is looking.
 *
 * @param namespaces by Org, for every Org that has data
 * @param unfinished by Org, how many runs are in each phase
 */
record Viewer(Caller caller, SequencedMap<String, String> namespaces, Map<String, Map<Phase, Long>> unfinished) {
    static final String RUNS = "sandboxruns";
    static final String GRANTS = "capabilitygrants";

    public String name() {
        return caller.username();
    }

    /** Without the words that every ServiceAccount's name starts with. */
    public String shortName() {
        return name().replaceFirst("^system:serviceaccount:", "");
    }

    /** How many operations are in their inbox. */
    public long waiting() {
        return orgsWaiting().stream()
                .mapToLong(org -> count(org, Phase.AWAITING_APPROVAL))
                .sum();
    }

    List<String> orgsWaiting() {
        return unfinished.keySet().stream()
                .filter(org -> count(org, Phase.AWAITING_APPROVAL) > 0 && may("list", GRANTS, org, ""))
                .toList();
    }

    /** Those whose runs they may list. */
    List<String> orgs() {
        boolean everywhere = caller.may(Right.of("list", RUNS, "", ""));
        return namespaces.keySet().stream()
                .filter(org -> everywhere || may("list", RUNS, org, ""))
                .toList();
    }

    long count(String org, Phase phase) {
        return unfinished.getOrDefault(org, Map.of()).getOrDefault(phase, 0L);
    }

    boolean may(String verb, String resource, String org, String name) {
        String namespace = namespaces.get(org);
        return namespace != null && caller.may(Right.of(verb, resource, namespace, name));
    }
}
