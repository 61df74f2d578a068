package dev.paddock.operator.api;

import dev.paddock.core.Text;
import dev.paddock.crds.Api;

/** A question for Kubernetes' authorizer. An empty namespace is the cluster, and an empty name every object. */
public record Right(String verb, String group, String resource, String namespace, String name) {

    /** On one of Paddock's resources, such as {@code sandboxruns}. */
    public static Right of(String verb, String resource, String namespace, String name) {
        return new Right(verb, Api.GROUP, resource, namespace, name);
    }

    Right unnamed() {
        return new Right(verb, group, resource, namespace, "");
    }

    @Override
    public String toString() {
        return verb + " " + resource + (name.isEmpty() ? "" : " " + Text.quoted(name));
    }
}
