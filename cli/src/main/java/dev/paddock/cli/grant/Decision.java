package dev.paddock.cli.grant;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.cli.kube.Org;
import dev.paddock.core.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/** What an approver can say to a grant. It is said with their own credentials. */
public enum Decision {
    APPROVED("Approved", "Spent"),
    DENIED("Denied", "Denied");

    private static final Duration PATIENCE = Duration.ofSeconds(15);
    static final Set<String> UNSETTLED = Set.of("Pending", "Approved");

    private final String text;

    /** The grant's phase once the operator has acted on it. */
    final String outcome;

    Decision(String text, String outcome) {
        this.text = text;
        this.outcome = outcome;
    }

    /**
     * Sets it, waits a while for the operator to act, and returns the grant as it is then.
     *
     * @param uid that of the grant which the approver was shown
     */
    public JsonNode make(Kubernetes kubernetes, Org org, String name, Optional<String> uid) throws IOException {
        String path = org.path(Grant.PLURAL, name);
        var grant = new Grant(kubernetes.get(path));
        if (grant.standing()) {
            throw new IOException(name + " is a standing grant, which needs no decision; delete it to withdraw it");
        }
        if (!grant.open()) {
            throw new IOException(
                    "grant %s is %s, and can't be decided: %s".formatted(name, grant.phase(), grant.message()));
        }
        String found = grant.tree().at("/metadata/uid").asText();
        if (!uid.orElse(found).equals(found)) {
            throw new IOException("grant %s was replaced after it was shown; read it again".formatted(name));
        }
        ObjectNode patch = Json.object();
        // Another grant that has taken the name since is not the one that was read.
        patch.putObject("metadata").put("uid", found);
        patch.putObject("spec").put("decision", text).put("decidedBy", kubernetes.username());
        return kubernetes.await(
                org.collection(Grant.PLURAL),
                kubernetes.patch(path, patch),
                seen -> !UNSETTLED.contains(new Grant(seen).phase()),
                PATIENCE);
    }

    @Override
    public String toString() {
        return text;
    }
}
