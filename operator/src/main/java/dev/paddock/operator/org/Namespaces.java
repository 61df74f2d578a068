package dev.paddock.operator.org;

import static dev.paddock.core.Reason.ORG_NOT_READY;

import dev.paddock.core.RefusedException;
import dev.paddock.crds.Api;
import dev.paddock.operator.kube.Labels;
import dev.paddock.operator.kube.Release;
import dev.paddock.operator.kube.Settings;
import dev.paddock.operator.ledger.OrgRecords;
import dev.paddock.operator.trust.OrgView;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;

/** Takes hold of an Org's namespace, and keeps it fit for runners. */
@Singleton
final class Namespaces {
    private static final PatchContext APPLY = new PatchContext.Builder()
            .withPatchType(PatchType.SERVER_SIDE_APPLY)
            .withFieldManager(Release.OPERATOR)
            .withForce(true)
            .build();

    private final KubernetesClient client;
    private final OrgRecords records;
    private final Settings settings;

    Namespaces(KubernetesClient client, OrgRecords records, Settings settings) {
        this.client = client;
        this.records = records;
        this.settings = settings;
    }

    /** Returns the namespace, or refuses as {@code org_not_ready} if the Org may not hold it. */
    Namespace hold(OrgView org) {
        Map<String, String> labels = Furnishings.namespaceLabels(org);
        var named = client.namespaces().withName(org.namespace());
        Namespace namespace = named.get();
        if (namespace == null) {
            namespace = client.resource(new NamespaceBuilder()
                            .withNewMetadata()
                            .withName(org.namespace())
                            .withLabels(labels)
                            .endMetadata()
                            .build())
                    .create();
        }
        ObjectMeta meta = namespace.getMetadata();
        if (!org.name().equals(meta.getLabels().get(Api.ORG_LABEL))) {
            throw unfit(
                    "the namespace %s exists without the label %s=%s; add that if it is this Org's, or choose another spec.namespace"
                            .formatted(org.namespace(), Api.ORG_LABEL, org.name()));
        }
        if (meta.getDeletionTimestamp() != null) {
            throw unfit(
                    "the namespace %s is being deleted; it is made anew once it has gone".formatted(org.namespace()));
        }
        if (!records.take(
                org.name(),
                new OrgRecords.Owner(org.uid(), org.namespace()),
                Boolean.TRUE.equals(org.spec().adoptData()))) {
            throw unfit(
                    "an earlier Org named %s left a ledger and artifacts; set spec.adoptData to take them over, or choose another name"
                            .formatted(org.name()));
        }
        if (!meta.getLabels().entrySet().containsAll(labels.entrySet())) {
            Labels.add(named, labels);
        }
        return namespace;
    }

    /** Makes what runners need, and returns why none may start, if none may. */
    Optional<String> furnish(OrgView org) {
        Furnishings.of(org, settings.namespace())
                .forEach(object -> client.resource(object).patch(APPLY, object));
        return client.network().v1().networkPolicies().inNamespace(org.namespace()).list().getItems().stream()
                .filter(policy -> Openings.opens(policy, org.name()) && !isOurs(policy, org))
                .map(policy ->
                        "the NetworkPolicy %s opens the network of runner pods; delete it, or have its podSelector leave out %s=%s"
                                .formatted(policy.getMetadata().getName(), Release.NAME_LABEL, Release.RUNNER))
                .findFirst();
    }

    /** Applying leaves a field that someone else has added, such as a rule for ingress. */
    private boolean isOurs(NetworkPolicy policy, OrgView org) {
        return policy.getMetadata().getName().equals(Release.RUNNER)
                && policy.getSpec()
                        .equals(Furnishings.networkPolicy(org, settings.namespace())
                                .getSpec());
    }

    private static RefusedException unfit(String why) {
        return ORG_NOT_READY.because(why).exception();
    }
}
