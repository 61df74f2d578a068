package dev.paddock.operator.mcp;

import static dev.paddock.core.Reason.CANCELLED;
import static dev.paddock.core.Reason.TIMEOUT;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.paddock.core.Digest;
import dev.paddock.core.Json;
import dev.paddock.core.Refusal;
import dev.paddock.operator.api.FoundRun;
import dev.paddock.operator.api.Problem;
import dev.paddock.operator.api.RunLookup;
import dev.paddock.operator.api.RunRequests;
import dev.paddock.operator.api.Visit;
import dev.paddock.operator.ledger.RunRecord;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.Response;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Gives each session one run at a time, from its first call of a tool. The session's id names its runs and is bound to
 * its caller and target, so a session outlasts the operator's restart. The id is no credential.
 */
@Singleton
final class Sessions {
    private static final int NONCE_DIGITS = 20;
    private static final long IDLE_MILLIS = Duration.ofMinutes(15).toMillis();

    private final SecureRandom random = new SecureRandom();
    private final LoadingCache<String, Session> known = Caffeine.newBuilder()
            .maximumSize(10_000)
            .expireAfterAccess(Duration.ofDays(1))
            .build(Session::new);
    private final RunLookup lookup;
    private final RunRequests requests;

    Sessions(RunLookup lookup, RunRequests requests) {
        this.lookup = lookup;
        this.requests = requests;
    }

    String newId(Visit visit, Target target) {
        byte[] nonce = new byte[NONCE_DIGITS / 2];
        random.nextBytes(nonce);
        return id(HexFormat.of().formatHex(nonce), visit, target);
    }

    /** Another caller's session, like one that has ended, is 404. */
    Session get(Visit visit, Target target, @Nullable String id) {
        if (id == null) {
            throw new Problem(
                    Response.Status.BAD_REQUEST,
                    "send initialize first, and then its Mcp-Session-Id with every request");
        }
        String nonce = id.substring(0, Math.min(id.length(), NONCE_DIGITS));
        if (!id.equals(id(nonce, visit, target)) || known.get(nonce).closed) {
            throw new Problem(Response.Status.NOT_FOUND, "there is no such session; send initialize for a new one");
        }
        return known.get(nonce);
    }

    private static String id(String nonce, Visit visit, Target target) {
        return nonce
                + Digest.of(Json.bytes(List.of(nonce, visit.caller().username(), target.toString())))
                        .abbreviated();
    }

    final class Session {
        private final String nonce;
        private int generation = 1;
        private boolean caughtUp;
        private volatile boolean closed;

        private Session(String nonce) {
            this.nonce = nonce;
        }

        /** The latest run, live or not. */
        synchronized Optional<FoundRun> current(Visit visit) {
            Optional<FoundRun> found = lookup.find(visit, name(generation));
            // An earlier operator may have started later ones.
            while (!caughtUp
                    && found.isPresent()
                    && lookup.find(visit, name(generation + 1)).isPresent()) {
                generation++;
                found = lookup.find(visit, name(generation));
            }
            caughtUp = true;
            return found;
        }

        /** The run for the next operation. If the last has ended, this refuses once, since the workspace is gone. */
        synchronized FoundRun open(Visit visit, Target target) {
            Optional<FoundRun> found = current(visit);
            if (found.isEmpty()) {
                return start(visit, target);
            }
            if (found.get().live().isPresent()) {
                return found.get();
            }
            Optional<Refusal> cause = lookup.record(found.get()).map(RunRecord::refusal);
            if (cause.filter(ending -> ending.reason() == CANCELLED).isPresent()) {
                throw CANCELLED
                        .because("run %s was cancelled, and this connection gets no other".formatted(name(generation)))
                        .exception();
            }
            generation++;
            throw cause.map(Refusal::reason)
                    .orElse(TIMEOUT)
                    .because(
                            "nothing ran, since run %s has ended: %s. Your next call starts a new run, with an empty workspace"
                                    .formatted(
                                            found.get().name(),
                                            cause.map(Refusal::message).orElse("it was idle, or was closed")))
                    .exception();
        }

        synchronized void close(Visit visit) {
            current(visit).ifPresent(found -> requests.stop(visit, found, "close"));
            closed = true;
        }

        private FoundRun start(Visit visit, Target target) {
            ObjectNode resource = Json.object();
            resource.putObject("metadata").put("name", name(generation));
            ArrayNode modes = resource.putObject("spec")
                    .put("runnerManifest", target.manifest())
                    .put("interactive", true)
                    .put("idleTimeoutMs", IDLE_MILLIS)
                    .putArray("sandboxModes");
            target.modes().forEach(mode -> modes.add(mode.toString()));
            return requests.create(visit, resource);
        }

        private String name(int number) {
            return "mcp-" + nonce + (number == 1 ? "" : "-" + number);
        }
    }
}
