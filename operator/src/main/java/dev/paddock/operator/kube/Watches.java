package dev.paddock.operator.kube;

import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** The informers that belong to no reconciler. If one stops for good, the liveness probe fails. */
@Singleton
public final class Watches {
    private final List<SharedIndexInformer<?>> informers = new CopyOnWriteArrayList<>();

    /** Returns once the first list is in. {@code changed} hears of additions too. */
    public <T> SharedIndexInformer<T> start(SharedIndexInformer<T> informer, Consumer<T> changed, Consumer<T> deleted) {
        informer.addEventHandler(new ResourceEventHandler<T>() {
            @Override
            public void onAdd(T added) {
                changed.accept(added);
            }

            @Override
            public void onUpdate(T before, T after) {
                changed.accept(after);
            }

            @Override
            public void onDelete(T gone, boolean stateUnknown) {
                deleted.accept(gone);
            }
        });
        informers.add(informer.exceptionHandler((started, _) -> started).run());
        return informer;
    }

    public boolean running() {
        return informers.stream().allMatch(SharedIndexInformer::isRunning);
    }
}
