package dev.paddock.e2e.bench;

import static dev.paddock.e2e.harness.Waiting.eventually;

import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Release;
import dev.paddock.e2e.harness.Resource;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/** Counts the operator's writes as the API server does, by giving them a FlowSchema of their own. */
final class OperatorWrites implements AutoCloseable {
    private static final Pattern DISPATCHED = Pattern.compile(
            "apiserver_flowcontrol_dispatched_requests_total\\{flow_schema=\"paddock-bench\"[^}]*} ([0-9]+)");

    private final Resource schema =
            Kube.apply(new Resource("flowcontrol.apiserver.k8s.io/v1", "FlowSchema", "", "paddock-bench")
                    .with("""
            spec:
              matchingPrecedence: 500
              priorityLevelConfiguration: {name: workload-low}
              rules:
                - subjects: [{kind: ServiceAccount, serviceAccount: {namespace: %s, name: paddock}}]
                  resourceRules:
                    - {verbs: [create, update, patch, delete], apiGroups: ['*'], resources: ['*'], namespaces: ['*'], clusterScope: true}
            """.formatted(Release.NAMESPACE)));

    OperatorWrites() {
        schema.await("in force", object -> object.at("/status/conditions").size() > 0);
    }

    long count() {
        return DISPATCHED
                .matcher(Kube.client().raw("/metrics"))
                .results()
                .mapToLong(line -> Long.parseLong(line.group(1)))
                .sum();
    }

    /** The count once it has stood still for longer than the operator puts off any write. */
    long settled() {
        var last = new AtomicLong(-1);
        return eventually("the operator to be idle")
                .pollInterval(Duration.ofSeconds(3))
                .until(this::count, count -> last.getAndSet(count) == count);
    }

    @Override
    public void close() {
        schema.delete();
    }
}
