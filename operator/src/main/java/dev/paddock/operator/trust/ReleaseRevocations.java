package dev.paddock.operator.trust;

import dev.paddock.core.Digest;
import dev.paddock.core.manifest.Revoked;
import dev.paddock.operator.kube.Release;
import dev.paddock.operator.kube.Settings;
import dev.paddock.operator.kube.Watches;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.inject.Singleton;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Follows the chart's list of what is revoked for every Org, so that a change takes no restart. */
@Singleton
public final class ReleaseRevocations {
    private static final Pattern HASH = Pattern.compile("[0-9a-fA-F]{64}");

    private final KubernetesClient client;
    private final Settings settings;
    private final Catalog catalog;
    private final Watches watches;

    ReleaseRevocations(KubernetesClient client, Settings settings, Catalog catalog, Watches watches) {
        this.client = client;
        this.settings = settings;
        this.catalog = catalog;
        this.watches = watches;
    }

    /** The operator doesn't start without the list, and deleting it revokes nothing less. */
    public void watch() {
        var list = client.configMaps().inNamespace(settings.namespace()).withName(Release.REVOKED_CONFIG_MAP);
        accept(list.require());
        watches.start(list.runnableInformer(0), this::accept, _ -> {});
    }

    private void accept(ConfigMap list) {
        catalog.revokeEverywhere(new Revoked(hashes(list, "manifestHashes"), hashes(list, "runnerHashes")));
    }

    /** In an incident the list may be edited by hand, so a hash counts however it is set off. */
    private static Set<Digest> hashes(ConfigMap list, String key) {
        return HASH.matcher(list.getData().getOrDefault(key, ""))
                .results()
                .map(hash -> new Digest(hash.group().toLowerCase(Locale.ROOT)))
                .collect(Collectors.toUnmodifiableSet());
    }
}
