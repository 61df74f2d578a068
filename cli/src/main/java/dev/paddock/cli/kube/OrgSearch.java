package dev.paddock.cli.kube;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Finds the Org that the user means. Orgs are cluster-scoped, so someone with rights in one namespace can't read any. */
record OrgSearch(Kubernetes kubernetes) {
    private static final String ORGS = Org.API + "/orgs";

    Org find(Optional<String> name, Optional<String> namespace) throws IOException {
        if (name.isEmpty()) {
            return unnamed(namespace);
        }
        Org org = named(Org.checked(name.get()), namespace);
        if (namespace.isPresent() && !namespace.get().equals(org.namespace())) {
            throw new IOException("the namespace of Org %s is %s, not %s; leave out --namespace"
                    .formatted(org.name(), org.namespace(), namespace.get()));
        }
        return org;
    }

    private Org named(String name, Optional<String> namespace) throws IOException {
        Optional<JsonNode> readable;
        try {
            readable = kubernetes.getIfAllowed(ORGS + "/" + name);
        } catch (StatusException e) {
            throw e.code() == 404 ? new IOException("there is no Org " + name + " in this cluster", e) : e;
        }
        if (readable.isPresent()) {
            return of(readable.get());
        }
        Optional<String> ofContext = kubernetes.namespace().filter(_ -> namespace.isEmpty());
        if (ofContext.isPresent() && ownerOf(ofContext.get()).equals(Optional.of(name))) {
            return new Org(name, ofContext.get());
        }
        String likely = namespace.orElse("org-" + name);
        String owner = ownerOf(likely).orElse(name);
        if (!owner.equals(name)) {
            throw new IOException("the namespace %s belongs to Org %s; name that of %s with --namespace"
                    .formatted(likely, owner, name));
        }
        return new Org(name, likely);
    }

    private Org unnamed(Optional<String> namespace) throws IOException {
        Optional<String> here = namespace.or(kubernetes::namespace);
        Optional<String> owner = here.isPresent() ? ownerOf(here.get()) : Optional.empty();
        if (owner.isPresent()) {
            return new Org(owner.get(), here.orElseThrow());
        }
        List<Org> all = kubernetes.getIfAllowed(ORGS).stream()
                .flatMap(list -> list.path("items").valueStream())
                .map(OrgSearch::of)
                .filter(org -> namespace.map(org.namespace()::equals).orElse(true))
                .toList();
        if (all.size() != 1) {
            List<String> names = all.stream().map(Org::name).limit(10).toList();
            throw new IOException("name the Org with --org or $PADDOCK_ORG"
                    + (names.isEmpty() ? "" : ", such as " + String.join(", ", names)));
        }
        return all.getFirst();
    }

    /** Any manifest can name any Org, but the operator accepts only one that names the namespace's own. */
    private Optional<String> ownerOf(String namespace) throws IOException {
        return kubernetes.getIfAllowed(Org.collection(namespace, "runnermanifests")).stream()
                .flatMap(list -> list.path("items").valueStream())
                .filter(manifest -> Conditions.isTrue(manifest, "Ready"))
                .map(manifest -> manifest.at("/spec/manifest/org").asText())
                .findFirst();
    }

    private static Org of(JsonNode org) {
        String name = org.at("/metadata/name").asText();
        return new Org(name, org.at("/spec/namespace").asText("org-" + name));
    }
}
