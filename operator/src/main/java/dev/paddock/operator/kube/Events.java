package dev.paddock.operator.kube;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.paddock.core.Digest;
import dev.paddock.core.Refusal;
import dev.paddock.core.Text;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.jboss.logging.Logger;

/** Records Kubernetes Events, out of everyone's way. They are a courtesy: the ledger is the record. */
@Singleton
public final class Events {
    private static final Logger LOG = Logger.getLogger(Events.class);

    private final BlockingQueue<Event> queue = new ArrayBlockingQueue<>(10_000);
    private final KubernetesClient client;
    private final Clock clock;

    Events(KubernetesClient client, Clock clock) {
        this.client = client;
        this.clock = clock;
        Threads.start("events", this::send);
    }

    public void normal(HasMetadata about, String reason, String message) {
        add(about, "Normal", reason, message);
    }

    public void warning(HasMetadata about, String reason, String message) {
        add(about, "Warning", reason, message);
    }

    public void warning(HasMetadata about, Refusal refusal) {
        warning(about, refusal.reason().camelCase(), refusal.message());
    }

    private void add(HasMetadata about, String type, String reason, String message) {
        ObjectMeta subject = about.getMetadata();
        String now = clock.instant().truncatedTo(ChronoUnit.SECONDS).toString();
        // Named for what it says, so that saying it twice leaves one Event.
        Digest said = Digest.of((subject.getUid() + subject.getGeneration() + reason + message).getBytes(UTF_8));
        Event event = new EventBuilder()
                .withNewMetadata()
                .withName(subject.getName() + "." + said.abbreviated())
                .withNamespace(requireNonNullElse(subject.getNamespace(), "default"))
                .endMetadata()
                .withNewInvolvedObject()
                .withApiVersion(about.getApiVersion())
                .withKind(about.getKind())
                .withNamespace(subject.getNamespace())
                .withName(subject.getName())
                .withUid(subject.getUid())
                .endInvolvedObject()
                .withType(type)
                .withReason(reason)
                .withMessage(Text.shortened(Text.printable(message), 1024))
                .withNewSource(Release.OPERATOR, null)
                .withFirstTimestamp(now)
                .withLastTimestamp(now)
                .withCount(1)
                .build();
        if (!queue.offer(event)) {
            LOG.debugf("dropped the Event %s", event.getMetadata().getName());
        }
    }

    private void send() throws InterruptedException {
        while (true) {
            Event event = queue.take();
            try {
                client.resource(event).create();
            } catch (KubernetesClientException e) {
                LOG.debugf(
                        "did not record the Event %s: %s", event.getMetadata().getName(), Clients.cause(e));
            }
        }
    }
}
