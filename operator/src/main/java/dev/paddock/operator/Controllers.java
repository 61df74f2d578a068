package dev.paddock.operator;

import dev.paddock.operator.grant.GrantReconciler;
import dev.paddock.operator.manifest.ManifestReconciler;
import dev.paddock.operator.org.OrgReconciler;
import dev.paddock.operator.run.RunCache;
import dev.paddock.operator.run.RunReconciler;
import dev.paddock.operator.telemetry.Census;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.api.config.Cloner;
import io.javaoperatorsdk.operator.api.config.ControllerConfigurationOverrider;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.processing.Controller;
import io.javaoperatorsdk.operator.processing.retry.GenericRetry;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** Runs the four reconcilers on java-operator-sdk. */
@Singleton
final class Controllers {
    private static final long LIST_PAGE = 200;

    private final Operator operator;
    private final Census census;

    Controllers(
            KubernetesClient client,
            OrgReconciler orgs,
            ManifestReconciler manifests,
            RunReconciler runs,
            GrantReconciler grants,
            Census census) {
        this.census = census;
        operator = new Operator(settings -> settings.withKubernetesClient(client)
                .withCloseClientOnStop(false)
                .withExecutorService(Executors.newVirtualThreadPerTaskExecutor())
                .withReconciliationTerminationTimeout(Duration.ofMillis(200))
                // No reconciler changes the resource that it is given.
                .withResourceCloner(new Cloner() {
                    @Override
                    public <R extends HasMetadata> R clone(R resource) {
                        return resource;
                    }
                }));
        register(orgs, _ -> {});
        register(manifests, _ -> {});
        register(
                runs,
                settings -> settings.withTriggerReconcilerOnAllEvents(true).withItemStore(new RunCache()));
        register(grants, settings -> settings.withTriggerReconcilerOnAllEvents(true));
    }

    void start() {
        operator.start();
        for (var registered : operator.getRegisteredControllers()) {
            Controller<?> controller = (Controller<?>) registered;
            census.follow(controller.getEventSourceManager().getControllerEventSource()::list);
        }
    }

    void stop() {
        operator.stop();
    }

    boolean started() {
        return operator.getRuntimeInfo().isStarted();
    }

    boolean watching() {
        return operator.getRuntimeInfo().allEventSourcesAreHealthy();
    }

    /** There are no finalizers, so that no resource hangs in deletion while the operator is away. */
    private <R extends HasMetadata> void register(
            Reconciler<R> reconciler, Consumer<ControllerConfigurationOverrider<R>> particulars) {
        operator.register(
                reconciler,
                settings -> particulars.accept(settings.withInformerListLimit(LIST_PAGE)
                        .withReconciliationMaxInterval(null)
                        .withRetry(new GenericRetry()
                                .setInitialInterval(100)
                                .setIntervalMultiplier(2)
                                .setMaxInterval(30_000)
                                .setMaxAttempts(-1))));
    }
}
