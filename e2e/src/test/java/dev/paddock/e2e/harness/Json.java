package dev.paddock.e2e.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.util.List;

/** Tests write YAML and read JSON trees, as users of kubectl do. */
public final class Json {

    private static final ObjectMapper JSON = new ObjectMapper();
    private static final ObjectMapper YAML = new YAMLMapper();

    private Json() {}

    /** A YAML mapping, which may be empty. */
    public static ObjectNode yaml(String text) {
        return text.isBlank() ? JSON.createObjectNode() : (ObjectNode) Unchecked.call(() -> YAML.readTree(text));
    }

    /** The objects of a YAML stream. */
    public static List<JsonNode> documents(String text) {
        return Unchecked.call(() -> YAML.readerFor(JsonNode.class)
                        .<JsonNode>readValues(text)
                        .readAll())
                .stream()
                .filter(JsonNode::isObject)
                .toList();
    }

    public static JsonNode parse(String text) {
        return Unchecked.call(() -> JSON.readTree(text));
    }

    public static JsonNode tree(Object value) {
        return JSON.valueToTree(value);
    }

    /** The text of each element of an array. */
    public static List<String> texts(JsonNode array) {
        return array.valueStream().map(JsonNode::asText).toList();
    }

    /** One field's text from each object of an array. */
    public static List<String> texts(JsonNode array, String field) {
        return array.valueStream().map(item -> item.path(field).asText()).toList();
    }

    /** The objects of an array whose field has that text. */
    public static List<JsonNode> where(JsonNode array, String field, String text) {
        return array.valueStream()
                .filter(item -> item.path(field).asText().equals(text))
                .toList();
    }
}
