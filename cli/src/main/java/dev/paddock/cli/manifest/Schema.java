package dev.paddock.cli.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.re2j.Pattern;
import dev.paddock.cli.file.ResourceFile;
import dev.paddock.core.Names;
import dev.paddock.core.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Objects;

/**
 * A part of a CRD's own schema. The API server refuses or prunes what doesn't fit it, and a pruned field would change
 * a hash, so that is refused before anything is signed.
 */
record Schema(JsonNode rules, String path) {
    static Schema specOf(String plural) {
        String name = plural + ".yaml";
        try (InputStream in = Objects.requireNonNull(Schema.class.getResourceAsStream(name), name)) {
            var crd = new ResourceFile(Path.of(name), new String(in.readAllBytes(), StandardCharsets.UTF_8));
            JsonNode root = crd.resources().getFirst().tree().at("/spec/versions/0/schema/openAPIV3Schema");
            return new Schema(root.at("/properties/spec"), "spec");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Schema field(String name) {
        return new Schema(rules.path("properties").path(name), path + "." + name);
    }

    String[] fieldNames() {
        return rules.path("properties")
                .propertyStream()
                .map(field -> field.getKey())
                .toArray(String[]::new);
    }

    void check(JsonNode value) {
        JsonNode choices = rules.path("enum");
        if (choices.isArray() && choices.valueStream().noneMatch(value::equals)) {
            var names = choices.valueStream().filter(JsonNode::isTextual).map(JsonNode::asText);
            refuse("can't be %s; it is one of %s".formatted(Text.quoted(value.asText()), Names.listed(names.toList())));
        }
        switch (rules.path("type").asText()) {
            case "object" -> checkObject(value);
            case "array" -> checkArray(value);
            case "string" -> checkString(value);
            case "integer" -> {
                require(value.isIntegralNumber(), "must be a whole number, without quotes");
                checkRange(value.doubleValue(), "minimum", "maximum", "");
            }
            case "boolean" -> require(value.isBoolean(), "must be true or false");
            default -> {}
        }
    }

    private void checkObject(JsonNode object) {
        require(object.isObject(), "must be an object");
        if (rules.has("properties")) {
            object.forEachEntry((name, value) -> {
                if (field(name).rules.isMissingNode()) {
                    refuse("has no field %s; its fields are %s"
                            .formatted(Text.quoted(name), String.join(", ", fieldNames())));
                }
                field(name).check(value);
            });
        }
    }

    private void checkArray(JsonNode array) {
        require(array.isArray(), "must be a list");
        checkRange(array.size(), "minItems", "maxItems", " items");
        for (int i = 0; i < array.size(); i++) {
            new Schema(rules.path("items"), path + "[" + i + "]").check(array.get(i));
        }
    }

    private void checkString(JsonNode value) {
        require(value.isTextual(), "must be a string; put it in quotes");
        String text = value.asText();
        require(StandardCharsets.UTF_8.newEncoder().canEncode(text), "holds half of a surrogate pair");
        checkRange(text.codePointCount(0, text.length()), "minLength", "maxLength", " characters");
        String pattern = rules.path("pattern").asText();
        require(
                Pattern.compile(pattern).matcher(text).find(),
                "can't be " + Text.quoted(text) + "; it must match " + pattern);
    }

    private void checkRange(double size, String least, String most, String unit) {
        String must = unit.isEmpty() ? "must be" : "must have";
        require(
                !rules.has(least) || size >= rules.path(least).asDouble(),
                must + " at least " + rules.path(least) + unit);
        require(!rules.has(most) || size <= rules.path(most).asDouble(), must + " at most " + rules.path(most) + unit);
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) {
            refuse(otherwise);
        }
    }

    private void refuse(String problem) {
        throw ManifestFile.invalid(path + " " + problem);
    }
}
