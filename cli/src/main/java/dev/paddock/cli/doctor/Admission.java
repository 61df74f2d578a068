package dev.paddock.cli.doctor;

import static dev.paddock.cli.doctor.Finding.Layer.ADMISSION;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.cli.doctor.Finding.Check;
import dev.paddock.cli.kube.Conditions;
import dev.paddock.cli.kube.Kubernetes;
import dev.paddock.cli.kube.Org;
import dev.paddock.cli.kube.StatusException;
import dev.paddock.core.Json;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** What the API server must refuse. Each request is a dry run or names a pod that doesn't exist, and changes nothing. */
record Admission(Kubernetes kubernetes, Org org) {
    private static final String NO_POD = "paddock-doctor-probe";

    /** {@code run} is one that the user may create. */
    List<Finding> check(ObjectNode run) throws IOException {
        ObjectNode forged = run.deepCopy();
        forged.withObjectProperty("spec").put("requestedBy", "paddock-doctor:someone-else");
        return List.of(
                refused(
                        ADMISSION.check("a run can't name another requester"),
                        org.collection("sandboxruns") + "?dryRun=All",
                        forged),
                refused(ADMISSION.check("exec into a runner is refused"), pod("exec"), Json.object()),
                refused(ADMISSION.check("port-forward to a runner is refused"), pod("portforward"), Json.object()),
                podSecurity(),
                operatorsProof());
    }

    private String pod(String subresource) {
        return "/api/v1/namespaces/%s/pods/%s/%s".formatted(org.namespace(), NO_POD, subresource);
    }

    /** RBAC comes before admission, and the search for the object comes after it. */
    private Finding refused(Check check, String path, JsonNode body) throws IOException {
        try {
            kubernetes.create(path, body);
        } catch (StatusException e) {
            String message = String.valueOf(e.getMessage());
            if (message.contains("ValidatingAdmissionPolicy")) {
                return check.held();
            }
            if (e.code() == 403 && message.contains(" cannot create resource ")) {
                return check.skipped("you lack the right to try");
            }
            if (e.code() != 404) {
                return check.unknown(message);
            }
        }
        return check.gap("admission let it through; upgrade the chart to restore its policies");
    }

    private Finding podSecurity() throws IOException {
        Check check = ADMISSION.check("the namespace enforces restricted Pod Security");
        return kubernetes
                .getIfAllowed("/api/v1/namespaces/" + org.namespace())
                .map(namespace -> namespace
                        .at("/metadata/labels")
                        .path("pod-security.kubernetes.io/enforce")
                        .asText("missing"))
                .map(level -> level.equals("restricted") ? check.held() : check.gap("the level is " + level))
                .orElseGet(() -> check.skipped("you may not read the namespace"));
    }

    private Finding operatorsProof() throws IOException {
        Check check = ADMISSION.check("the operator finds every policy in force");
        Optional<JsonNode> resource = kubernetes.getIfAllowed(Org.API + "/orgs/" + org.name());
        if (resource.isEmpty()) {
            return check.skipped("you may not read the Org");
        }
        JsonNode condition = Conditions.of(resource.get(), "AdmissionEnforced");
        return switch (condition.path("status").asText()) {
            case "True" -> check.held();
            case "False" -> check.gap(condition.path("message").asText());
            default -> check.unknown("the Org's status doesn't say; is the operator running?");
        };
    }
}
