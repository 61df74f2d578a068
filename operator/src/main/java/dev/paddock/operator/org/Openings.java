package dev.paddock.operator.org;

import static java.util.Objects.requireNonNullElse;

import dev.paddock.crds.Api;
import dev.paddock.operator.kube.Release;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.LabelSelectorRequirement;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicySpec;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** NetworkPolicies add up, so any other that selects runners and allows something opens their network. */
final class Openings {
    /** Labels whose value differs from one runner to the next. */
    private static final Set<String> VARYING = Set.of(Api.MANIFEST_LABEL, Api.RUN_LABEL);

    private Openings() {}

    static boolean opens(NetworkPolicy policy, String org) {
        NetworkPolicySpec spec = policy.getSpec();
        return !(spec.getIngress().isEmpty() && spec.getEgress().isEmpty())
                && mayMatch(
                        requireNonNullElse(spec.getPodSelector(), new LabelSelector()),
                        Map.of(Release.NAME_LABEL, Release.RUNNER, Api.ORG_LABEL, org));
    }

    private static boolean mayMatch(LabelSelector selector, Map<String, String> fixed) {
        return Stream.concat(
                        selector.getMatchLabels().entrySet().stream()
                                .map(label ->
                                        new LabelSelectorRequirement(label.getKey(), "In", List.of(label.getValue()))),
                        selector.getMatchExpressions().stream())
                .allMatch(requirement ->
                        VARYING.contains(requirement.getKey()) || holds(requirement, fixed.get(requirement.getKey())));
    }

    private static boolean holds(LabelSelectorRequirement requirement, @Nullable String value) {
        return switch (requirement.getOperator()) {
            case "In" -> value != null && requirement.getValues().contains(value);
            case "NotIn" -> value == null || !requirement.getValues().contains(value);
            case "Exists" -> value != null;
            case "DoesNotExist" -> value == null;
            default -> true;
        };
    }
}
