package dev.paddock.operator.trust;

import dev.paddock.core.manifest.Manifest;
import dev.paddock.crds.RunnerManifest;

/** A manifest that has passed the gate for new runs, with the Org that it passed for. */
public record Admitted(
        OrgView org,
        RunnerManifest resource,
        Manifest manifest,
        String signedBy,
        Limits limits,
        boolean clusterChoosesUser) {
    public String signature() {
        return resource.getSpec().signature();
    }

    public int poolSize() {
        RunnerManifest.Pool pool = resource.getSpec().pool();
        return pool == null ? 0 : Math.min(pool.size(), org.maxConcurrentRuns());
    }
}
