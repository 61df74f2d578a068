package dev.paddock.operator.egress;

import static dev.paddock.operator.egress.Upstream.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.paddock.operator.egress.Webhooks.Target;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class WebhooksTest {
    @AutoClose
    private final Upstream upstream = Upstream.secure();

    private final Rig rig = new Rig();
    private final Webhooks webhooks = new Webhooks(rig.upstreams, rig.clock, Duration.ofMillis(1));
    private final List<String> failures = new ArrayList<>();

    WebhooksTest() throws Exception {}

    private Target target(String key) {
        return new Target(Rig.org(upstream, ""), upstream.url("/hook/private-path"), upstream.caBundle(), key);
    }

    /** The values are the test vector that Standard Webhooks' libraries share. */
    @Test
    void aNoticeIsSignedAndRepeatedUntilItIsAccepted() throws InterruptedException {
        rig.now = Instant.ofEpochSecond(1614265330);
        upstream.on("/hook", exchange -> reply(exchange, upstream.seen.size() < 3 ? 503 : 204, ""));
        Target target = target("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw");

        assertThat(webhooks.deliver(
                        "msg_p5jXN8AQM9LWM0D4loKWxJek",
                        "{\"test\": 2432232314}".getBytes(UTF_8),
                        () -> Optional.of(target),
                        failures::add))
                .isTrue();

        assertThat(upstream.seen)
                .extracting(seen -> seen.header("webhook-signature"))
                .hasSize(3)
                .containsOnly("v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
        assertThat(failures).hasSize(2).containsOnly(upstream.authority() + " answered HTTP 503");
    }

    @Test
    void aNoticeThatIsNoLongerWantedIsDropped() throws InterruptedException {
        upstream.on("/hook", exchange -> reply(exchange, 500, ""));

        assertThat(webhooks.deliver(
                        "1",
                        new byte[0],
                        () -> Optional.of(target("key")).filter(_ -> failures.isEmpty()),
                        failures::add))
                .isFalse();
        assertThat(upstream.seen).hasSize(1);
    }
}
