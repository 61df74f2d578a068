package dev.paddock.operator.mcp;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.Names;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.manifest.NetworkMode;
import dev.paddock.core.manifest.Sandbox;
import dev.paddock.core.manifest.SandboxMode;
import dev.paddock.core.net.Method;
import dev.paddock.core.operation.BrowserAction;
import dev.paddock.core.policy.Tool;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The tools that a manifest offers a model: its operations, the Org's tools that it names, and a way to wait. */
record Offer(Manifest manifest, Sandbox sandbox, List<Tool> orgTools) {
    static final String WAIT = "wait_for_approval";
    private static final String HTTP = "http_request";

    /** Each operation's description and schema, but for what depends on the manifest. */
    private static final JsonNode TEMPLATES = templates();

    /** {@code profile} names the Org's tool, if this is one. One that isn't listed can still be called, and is denied. */
    record Entry(String name, String op, Optional<String> profile, ObjectNode definition, boolean listed) {}

    List<Entry> entries() {
        var entries = new ArrayList<Entry>();
        TEMPLATES.forEachEntry((name, template) -> entries.add(new Entry(
                name,
                name,
                Optional.empty(),
                fitted(name, template.deepCopy()),
                name.equals(WAIT) || manifest.allowedOps().contains(name))));
        for (Tool tool : tools()) {
            // A tool's name has no dot, so this can't take another's.
            String name = TEMPLATES.has(tool.name()) ? "tool." + tool.name() : tool.name();
            entries.add(new Entry(name, HTTP, Optional.of(tool.name()), definition(tool), true));
        }
        return entries;
    }

    String instructions() {
        return ("These tools work in one sandbox, in the modes %s and %s. Its workspace lasts from call to call, and paths are relative to it. "
                        + "Files in outputs/ and logs/ are kept. There is no shell. A denial says what is allowed instead.")
                .formatted(sandbox.files(), sandbox.network());
    }

    private List<Tool> tools() {
        return orgTools.stream()
                .filter(tool -> manifest.allowedOps().contains(HTTP)
                        && manifest.allowedTools().contains(tool.name()))
                .toList();
    }

    private ObjectNode fitted(String op, ObjectNode definition) {
        ObjectNode arguments = definition.withObject("/inputSchema/properties");
        switch (op) {
            case "exec_argv" -> {
                append(
                        definition,
                        sandbox.files() == SandboxMode.DANGER_FULL_ACCESS
                                ? "Any executable is allowed."
                                : "argv[0] must be one of: " + Names.listed(manifest.allowedExecutables()) + ".");
                arguments
                        .withObjectProperty("timeoutMs")
                        .put("maximum", manifest.maxRuntime().toMillis());
                arguments.withObjectProperty("maxOutputBytes").put("maximum", manifest.maxOutputBytes());
                if (sandbox.network() == SandboxMode.NETWORK_OFF) {
                    arguments.remove(List.of("network", "tools"));
                } else {
                    choices(
                            arguments,
                            "/network",
                            Stream.of(NetworkMode.values())
                                    .filter(mode -> !mode.exceeds(manifest.networkPolicy()))
                                    .toList());
                    choices(arguments, "/tools/items", manifest.allowedTools());
                }
            }
            case "artifact_write" -> append(definition, "The sandbox's mode is " + sandbox.files() + ".");
            case HTTP -> {
                append(definition, "Allowed domains: " + Names.listed(manifest.allowedDomains()) + ".");
                choices(arguments, "/profile", tools().stream().map(Tool::name).toList());
                choices(arguments, "/method", List.of(Method.values()));
            }
            case "browser_step" -> {
                append(definition, "Allowed domains: " + Names.listed(manifest.allowedDomains()) + ".");
                choices(arguments, "/action", List.of(BrowserAction.values()));
            }
            default -> {}
        }
        return definition;
    }

    private static ObjectNode definition(Tool tool) {
        ObjectNode definition = TEMPLATES.get(HTTP).deepCopy();
        ObjectNode arguments = definition.withObject("/inputSchema/properties").remove(List.of("profile", "url"));
        choices(arguments, "/method", tool.methods());
        return definition.put(
                "description",
                "%s An HTTP API whose credential is added for you. Allowed paths: %s."
                        .formatted(tool.description(), Names.listed(tool.paths()))
                        .strip());
    }

    private static void append(ObjectNode definition, String sentence) {
        definition.put("description", definition.get("description").asText() + " " + sentence);
    }

    /** An argument that has no allowed value is left out. */
    private static void choices(ObjectNode arguments, String pointer, List<?> values) {
        ArrayNode allowed = arguments.withObject(pointer).putArray("enum");
        values.forEach(value -> allowed.add(value.toString()));
        if (values.isEmpty()) {
            arguments.remove(JsonPointer.compile(pointer).getMatchingProperty());
        }
    }

    private static JsonNode templates() {
        try (InputStream in = requireNonNull(Offer.class.getResourceAsStream("tools.json"))) {
            return Json.MAPPER.readTree(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
