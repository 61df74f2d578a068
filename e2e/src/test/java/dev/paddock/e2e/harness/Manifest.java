package dev.paddock.e2e.harness;

import static dev.paddock.e2e.harness.Json.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** A RunnerManifest on its way to the cluster. It starts as a copy of acme's toolbox, valid from now for 30 days. */
public final class Manifest {

    private static final JsonNode TOOLBOX = new Resource(Resource.PADDOCK, "RunnerManifest", "org-acme", "toolbox")
            .get()
            .at("/spec/manifest");

    private final ObjectNode object;

    Manifest(TestOrg org, String name) {
        object = new Resource(Resource.PADDOCK, "RunnerManifest", org.namespace(), name).with("");
        object.withObjectProperty("spec").set("manifest", TOOLBOX.deepCopy());
        signedPart()
                .put("org", org.name())
                .put("name", name)
                .put("environment", org.environment())
                .put("policyHash", org.policyHash());
        Instant now = Instant.now();
        valid(now.minusSeconds(60), now.plus(Duration.ofDays(30)));
    }

    /** The stock toolbox image, by digest. */
    public static String toolboxImage() {
        return TOOLBOX.path("image").asText();
    }

    public static String toolboxHash() {
        return toolboxImage().substring(toolboxImage().indexOf('@') + 1);
    }

    /** Replaces fields of the signed part. After {@link #sign}, that is tampering. */
    public Manifest set(String fields) {
        signedPart().setAll(yaml(fields));
        return this;
    }

    public Manifest valid(Instant from, Instant until) {
        signedPart()
                .put("createdAt", from.truncatedTo(ChronoUnit.SECONDS).toString())
                .put("expiresAt", until.truncatedTo(ChronoUnit.SECONDS).toString());
        return this;
    }

    public Manifest sign() {
        return signature(Cosign.TRUSTED.signQuickly(signedPart()));
    }

    public Manifest sign(Cosign key, Cosign.Format format) {
        return signature(key.sign(signedPart(), format));
    }

    public Manifest signature(String signature) {
        object.withObjectProperty("spec").put("signature", signature);
        return this;
    }

    public String hash() {
        return Hashes.of(Cosign.canonical(signedPart()));
    }

    public ObjectNode object() {
        return object;
    }

    public Resource apply() {
        return Kube.apply(object);
    }

    private ObjectNode signedPart() {
        return object.withObject("/spec/manifest");
    }
}
