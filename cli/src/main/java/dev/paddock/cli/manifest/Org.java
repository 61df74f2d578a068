package dev.paddock.cli.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.cli.file.Resource;
import dev.paddock.core.Digest;
import dev.paddock.core.Fields;
import dev.paddock.core.Json;
import dev.paddock.core.Names;
import dev.paddock.core.Text;
import dev.paddock.core.manifest.Gate;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.manifest.OrgTrust;
import dev.paddock.core.manifest.Revoked;
import dev.paddock.core.signature.Signer;
import dev.paddock.core.signature.Signers;
import dev.paddock.core.signature.Verdict;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What an Org in a file demands of manifests. */
record Org(OrgTrust trust, Signers signers) {
    private static final Schema SPEC = Schema.specOf("orgs");

    static List<Org> readAll(List<Resource> orgs) {
        return orgs.stream().map(org -> ManifestFile.at(org, () -> read(org))).toList();
    }

    /** The Org of that name. Where there is but one, the gate is left to say that the names differ. */
    static Org among(List<Org> orgs, String name) {
        List<Org> named = orgs.size() == 1
                ? orgs
                : orgs.stream().filter(org -> org.trust.name().equals(name)).toList();
        if (named.size() != 1) {
            throw ManifestFile.invalid("need exactly one Org named %s, and the Orgs given are %s; check --org-file"
                    .formatted(
                            Text.quoted(name),
                            Names.listed(
                                    orgs.stream().map(org -> org.trust.name()).toList())));
        }
        return named.getFirst();
    }

    /** Stands in for an Org that isn't known, so that the gate checks only what needs none. */
    static Org asClaimedBy(Manifest manifest) {
        return new Org(
                new OrgTrust(
                        manifest.org(),
                        manifest.environment(),
                        false,
                        Revoked.NOTHING,
                        manifest.policyHash(),
                        Map.of()),
                Signers.of(List.of()));
    }

    Gate gate(Resource resource, Manifest manifest, Verdict signature) {
        return new Gate(manifest, signature, resource.name(), trust, Revoked.NOTHING);
    }

    private static Org read(Resource org) {
        JsonNode spec = org.tree().path("spec");
        var fields = new Fields(spec, "spec", SPEC.fieldNames());
        var revoked = new Fields(
                fields.node("revoked").orElseGet(Json::object), "spec.revoked", "manifestHashes", "runnerHashes");
        JsonNode policy = fields.node("policy").orElseGet(Json::object);
        SPEC.field("policy").check(policy);
        Map<Digest, Instant> accepted = each(spec, "acceptedPolicyHashes", "hash", "until")
                .collect(Collectors.toMap(
                        entry -> entry.parsed("hash", Digest::parse),
                        entry -> entry.parsed("until", Manifest::instant),
                        (a, b) -> a.isAfter(b) ? a : b));
        var trust = new OrgTrust(
                org.name(),
                fields.optionalText("environment").orElse("production"),
                fields.flag("suspend"),
                new Revoked(
                        Set.copyOf(revoked.list("manifestHashes", Digest::parse)),
                        Set.copyOf(revoked.list("runnerHashes", Digest::parse))),
                Json.hash(policy),
                accepted);
        return new Org(
                trust,
                Signers.of(each(spec, "signers", "name", "publicKey", "keyless")
                        .map(Org::signer)
                        .toList()));
    }

    private static Signer signer(Fields signer) {
        String name = signer.text("name");
        return signer.node("keyless")
                .map(node ->
                        new Fields(node, "spec.signers[].keyless", "issuer", "subject", "subjectRegExp", "trustedRoot"))
                .<Signer>map(keyless -> new Signer.Keyless(
                        name,
                        keyless.text("issuer"),
                        keyless.optionalText("subject").orElse(null),
                        keyless.optionalText("subjectRegExp").orElse(null),
                        keyless.optionalText("trustedRoot").orElse("")))
                .orElseGet(() -> new Signer.Key(name, signer.text("publicKey")));
    }

    private static Stream<Fields> each(JsonNode spec, String list, String... known) {
        return spec.path(list).valueStream().map(item -> new Fields(item, "spec." + list + "[]", known));
    }
}
