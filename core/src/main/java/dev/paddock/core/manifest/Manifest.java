package dev.paddock.core.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Digest;
import dev.paddock.core.Fields;
import dev.paddock.core.Json;
import dev.paddock.core.net.Domain;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The signed part of a RunnerManifest.
 *
 * @param canonical the RFC 8785 text that is signed, taken from the raw tree and never from the fields here
 * @param termsHash a hash of everything but the times, which a renewal shares with the manifest that it renews
 */
public record Manifest(
        String canonical,
        Digest hash,
        Digest termsHash,
        String org,
        String name,
        String environment,
        String runnerVersion,
        String image,
        Digest runnerHash,
        Digest policyHash,
        List<String> allowedOps,
        List<String> allowedExecutables,
        List<String> allowedTools,
        List<String> allowedDomains,
        List<SandboxMode> sandboxModes,
        NetworkMode networkPolicy,
        Duration maxRuntime,
        long maxOutputBytes,
        Instant createdAt,
        Instant expiresAt,
        Duration grace) {

    private static final Duration DAY = Duration.ofHours(24);
    private static final Set<String> COMMAND_SHELLS = Set.of(
            "sh", "ash", "bash", "rbash", "csh", "dash", "fish", "ksh", "mksh", "tcsh", "yash", "zsh", "busybox",
            "toybox", "pwsh", "nu", "elvish", "xonsh");

    /** Reads a {@code spec.manifest}, or refuses it as {@code invalid_request}. */
    public static Manifest read(JsonNode tree) {
        var fields = new Fields(
                tree,
                "spec.manifest",
                "org",
                "name",
                "environment",
                "runnerVersion",
                "image",
                "policyHash",
                "promptBundleHash",
                "eventSchemaVersion",
                "allowedOps",
                "allowedExecutables",
                "allowedTools",
                "allowedDomains",
                "sandboxModes",
                "networkPolicy",
                "maxRuntimeMs",
                "maxOutputBytes",
                "createdAt",
                "expiresAt",
                "graceMs");
        fields.optionalParsed("promptBundleHash", Digest::parse);
        fields.list("allowedDomains", Domain::parse);
        if (!fields.text("eventSchemaVersion").equals("v1")) {
            throw fields.invalid("eventSchemaVersion", "must be v1");
        }
        long maxRuntimeMs = fields.integer("maxRuntimeMs", 1).orElseThrow(() -> fields.missing("maxRuntimeMs"));
        Instant createdAt = fields.parsed("createdAt", Manifest::instant);
        Instant expiresAt = fields.parsed("expiresAt", Manifest::instant);
        if (!expiresAt.isAfter(createdAt)) {
            throw fields.invalid("expiresAt", "must be after createdAt");
        }
        byte[] canonical = Json.canonical(tree);
        return new Manifest(
                new String(canonical, StandardCharsets.UTF_8),
                Digest.of(canonical),
                Json.hash(tree.<ObjectNode>deepCopy().remove(List.of("createdAt", "expiresAt", "graceMs"))),
                fields.text("org"),
                fields.text("name"),
                fields.text("environment"),
                fields.text("runnerVersion"),
                fields.text("image"),
                fields.parsed("image", Manifest::imageDigest),
                fields.parsed("policyHash", Digest::parse),
                fields.texts("allowedOps"),
                fields.texts("allowedExecutables"),
                fields.texts("allowedTools"),
                fields.texts("allowedDomains"),
                fields.list("sandboxModes", SandboxMode::parse),
                NetworkMode.read(fields, "networkPolicy").orElseThrow(() -> fields.missing("networkPolicy")),
                Duration.ofMillis(maxRuntimeMs),
                fields.integer("maxOutputBytes", 1).orElseThrow(() -> fields.missing("maxOutputBytes")),
                createdAt,
                expiresAt,
                Duration.ofMillis(fields.integer("graceMs", 0).orElse(maxRuntimeMs)));
    }

    /** The bytes that the signature covers. */
    public byte[] signedBytes() {
        return canonical.getBytes(StandardCharsets.UTF_8);
    }

    /** When runners start asking for a renewal: with a quarter of the life left, or a day if that is more and fits. */
    public Instant refreshAt() {
        Duration life = Duration.between(createdAt, expiresAt);
        Duration quarter = life.dividedBy(4);
        return expiresAt.minus(life.compareTo(DAY) > 0 && quarter.compareTo(DAY) < 0 ? DAY : quarter);
    }

    /** When runs that started on this manifest are ended. */
    public Instant graceEndsAt() {
        return expiresAt.plus(grace);
    }

    /** Whether this is {@code older} signed anew, to last longer. */
    public boolean renews(Manifest older) {
        return termsHash.equals(older.termsHash) && expiresAt.isAfter(older.expiresAt);
    }

    /** What the manifest lists that only a development Org may use. */
    public List<String> hazards() {
        var hazards = new ArrayList<String>();
        if (sandboxModes.contains(SandboxMode.DANGER_FULL_ACCESS)) {
            hazards.add("the mode danger-full-access");
        }
        hazards.addAll(hazardsInEveryMode());
        return hazards;
    }

    /** The hazards that a run has whichever modes it names. */
    public List<String> hazardsInEveryMode() {
        var hazards = new ArrayList<String>();
        if (networkPolicy == NetworkMode.FULL) {
            hazards.add("networkPolicy: full");
        }
        allowedExecutables.stream()
                .filter(COMMAND_SHELLS::contains)
                .forEach(shell -> hazards.add("the command shell " + shell));
        return hazards;
    }

    public String runnerIdentity() {
        return String.join(
                "-",
                "paddock-runner",
                environment,
                policyHash.abbreviated(),
                hash.abbreviated(),
                runnerHash.abbreviated());
    }

    /** Reads an RFC 3339 time. */
    public static Instant instant(String text) {
        try {
            return OffsetDateTime.parse(text).toInstant();
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException("a time is written like 2027-01-05T00:00:00Z", e);
        }
    }

    private static Digest imageDigest(String image) {
        int at = image.indexOf('@');
        if (at < 1 || image.contains(" ")) {
            throw new IllegalArgumentException("name the image by its digest, as REPOSITORY@sha256:…");
        }
        return Digest.parse(image.substring(at + 1));
    }
}
