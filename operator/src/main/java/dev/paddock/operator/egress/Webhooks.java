package dev.paddock.operator.egress;

import static dev.paddock.core.Reason.INVALID_REQUEST;
import static dev.paddock.core.Reason.UPSTREAM_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.core.RefusedException;
import dev.paddock.core.net.CaBundle;
import dev.paddock.core.net.Url;
import dev.paddock.operator.egress.Upstreams.Request;
import dev.paddock.operator.egress.Upstreams.Route;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.crypto.Mac;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.jspecify.annotations.Nullable;

/** Delivers notices to an Org's webhook, signed as Standard Webhooks specifies and under the Org's address guard. */
@Singleton
public final class Webhooks {
    /** {@code key} is the text of the Secret. */
    public record Target(
            Caller caller, String url, @Nullable String caBundle, String key) {
        @Override
        public String toString() {
            return "the webhook of " + caller.namespace();
        }
    }

    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);
    private static final String ENCODED_KEY = "whsec_";

    private final Upstreams upstreams;
    private final Clock clock;
    private final Duration firstPause;

    @Inject
    Webhooks(Upstreams upstreams, Clock clock) {
        this(upstreams, clock, Duration.ofSeconds(1));
    }

    Webhooks(Upstreams upstreams, Clock clock, Duration firstPause) {
        this.upstreams = upstreams;
        this.clock = clock;
        this.firstPause = firstPause;
    }

    /**
     * Blocks until the notice has been accepted, which gives true, or is no longer wanted. Pauses between attempts double.
     *
     * @param id the same for every attempt at one notice, so that the receiver can tell a repeat
     * @param target asked before each attempt; empty ends the delivery, and a refusal counts as a failed attempt
     * @param failed hears the cause of each failure, which names no more of the URL than its host
     */
    public boolean deliver(String id, byte[] json, Supplier<Optional<Target>> target, Consumer<String> failed)
            throws InterruptedException {
        for (long pauseMs = firstPause.toMillis(); ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE.toMillis())) {
            try {
                Optional<Target> wanted = target.get();
                wanted.ifPresent(to -> post(to, id, json));
                return wanted.isPresent();
            } catch (RefusedException e) {
                failed.accept(e.getMessage());
            }
            Thread.sleep(pauseMs);
        }
    }

    private void post(Target target, String id, byte[] json) {
        Url url = usable("url", () -> Url.parse(target.url()));
        String pem = target.caBundle();
        var route = new Route(
                target.caller().namespace(),
                target.caller().policy().guard(),
                pem == null ? CaBundle.PUBLIC : usable("caBundle", () -> CaBundle.parse(pem)),
                true);
        String timestamp = Long.toString(clock.instant().getEpochSecond());
        Mac mac = usable("key", () -> Signer.mac(key(target.key())));
        mac.update((id + "." + timestamp + ".").getBytes(UTF_8));
        var headers = Map.of(
                "webhook-id", id,
                "webhook-timestamp", timestamp,
                "webhook-signature", "v1," + Base64.getEncoder().encodeToString(mac.doFinal(json)));
        var body = new ByteArrayEntity(json, ContentType.create("application/json"));
        int status = upstreams.send(
                route, new Request("POST", url, Request.headers(headers), body), TIMEOUT, ClassicHttpResponse::getCode);
        if (status / 100 != 2) {
            throw UPSTREAM_ERROR
                    .because("%s answered HTTP %d".formatted(url.authority(), status))
                    .exception();
        }
    }

    private static byte[] key(String text) {
        return text.startsWith(ENCODED_KEY)
                ? Base64.getDecoder().decode(text.substring(ENCODED_KEY.length()))
                : text.getBytes(UTF_8);
    }

    private static <T> T usable(String part, Supplier<T> parser) {
        try {
            return parser.get();
        } catch (IllegalArgumentException e) {
            throw INVALID_REQUEST
                    .because("the webhook's %s can't be used: %s".formatted(part, e.getMessage()))
                    .exception();
        }
    }
}
