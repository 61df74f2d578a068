package dev.paddock.e2e.harness;

import static dev.paddock.e2e.harness.Json.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** Entries for a run's {@code spec.operations}. */
public final class Operations {

    private Operations() {}

    /** Any operation, with its arguments as YAML. */
    public static ObjectNode op(String name, String args) {
        return yaml("").put("op", name).set("args", yaml(args));
    }

    public static ObjectNode exec(String... argv) {
        return op("exec_argv", "argv: " + Json.tree(argv));
    }

    public static ObjectNode python(String code) {
        return python(code, "");
    }

    /** With further arguments of {@code exec_argv}, as YAML. */
    public static ObjectNode python(String code, String args) {
        ObjectNode operation = exec("python", "-c", code);
        operation.withObjectProperty("args").setAll(yaml(args));
        return operation;
    }

    /** An {@code http_request} to a tool. */
    public static ObjectNode call(String tool, String method, String path) {
        return op("http_request", "{profile: %s, method: %s, path: '%s'}".formatted(tool, method, path));
    }

    /** Lets the run go on, whatever comes of the operation. */
    public static ObjectNode mayFail(JsonNode operation) {
        return operation.<ObjectNode>deepCopy().put("continueOnError", true);
    }
}
