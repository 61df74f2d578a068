package dev.paddock.e2e.harness;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Namespaces that tests are done with. Deleting one costs the API server over a hundred requests, so that comes last. */
final class Leftovers implements AutoCloseable {

    private static final Queue<Resource> NAMESPACES = new ConcurrentLinkedQueue<>();

    static void add(Resource namespace) {
        NAMESPACES.add(namespace);
        Kube.client().raw(new Resource("v1", "Pod", namespace.name(), "").collection(), "DELETE", "{}");
    }

    @Override
    public void close() {
        NAMESPACES.forEach(Resource::delete);
    }
}
