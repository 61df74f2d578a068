package dev.paddock.e2e.browser;

import static dev.paddock.e2e.harness.Json.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Kube;
import dev.paddock.e2e.harness.Operations;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Unchecked;
import dev.paddock.e2e.harness.Upstream;
import java.nio.file.Files;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An Org's own pages on the upstream, and a manifest that may browse them. */
public record Site(TestOrg org, Upstream upstream) {
    /** Lets every step through that doesn't itself ask for approval. */
    public static final String FREE = "{name: free, when: 'op == \"browser_step\"', effect: Allow}";

    /** The fields of a run's spec. */
    public static final String ONLINE = "sandboxModes: [workspace-write, network-proxy-only]";

    private static @Nullable String image;

    private static synchronized String image() {
        if (image == null) {
            image = Command.run(
                            "paddock",
                            "runner",
                            "build",
                            "browser",
                            "--push",
                            Env.get("PADDOCK_REGISTRY") + "/paddock/browser",
                            "--shell",
                            Env.get("PADDOCK_SHELL"))
                    .succeeded()
                    .strip();
        }
        return image;
    }

    /** Gives the Org these rules, and the example's manifest for these domains, under the usual name {@code toolbox}. */
    public Site equip(String rules, String... domains) {
        JsonNode example = yaml(Unchecked.call(() -> Files.readString(Env.file("examples/browser/browser.yaml"))));
        ObjectNode signed = example.withObject("/spec/manifest").remove(List.of("org", "name"));
        signed.put("image", image())
                .<ObjectNode>set("allowedDomains", Json.tree(domains))
                .putArray("allowedExecutables");
        org.set("{policy: {rules: [%s], privateRanges: %s}, limits: %s}"
                .formatted(rules, upstream.ranges("site"), example.at("/spec/resources")));
        Kube.create(org.object()).awaitReady();
        ObjectNode manifest = org.toolbox().set(signed.toString()).sign().object();
        manifest.withObjectProperty("spec").set("resources", example.at("/spec/resources"));
        Kube.create(manifest).awaitReady();
        return this;
    }

    public Site equip(String rules) {
        return equip(rules, host());
    }

    public String host() {
        return upstream.host("site");
    }

    /** Another name of the same server. */
    public String alias() {
        return host() + ".cluster.local";
    }

    /** Of a path beneath the Org's own, at this host. */
    public String url(String host, String path) {
        return "http://%s/t/%s/%s".formatted(host, org.name(), path);
    }

    /** Publishes a page, in which the server fills in {@code COOKIE} and {@code BODY}, and gives its URL. */
    public String page(String name, String html) {
        upstream.publish(org, name, html);
        return url(host(), "page/" + name);
    }

    public static ObjectNode navigate(String url) {
        return step("navigate", "url: " + Json.tree(url));
    }

    /** In the session {@code browser_123}, unless these further arguments name another. */
    public static ObjectNode step(String action, String args) {
        ObjectNode step = Operations.op("browser_step", "{sessionId: browser_123, action: %s}".formatted(action));
        step.withObjectProperty("args").setAll(yaml(args));
        return step;
    }
}
