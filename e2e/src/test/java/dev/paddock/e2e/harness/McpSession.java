package dev.paddock.e2e.harness;

import static dev.paddock.e2e.harness.Json.yaml;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.http.HttpRequest;

/** A connection to the MCP server for an Org's {@code toolbox}, in plain HTTP requests. */
public record McpSession(Agent agent, String id) {
    public static final JsonNode INITIALIZE = yaml("""
            {jsonrpc: '2.0', id: 0, method: initialize,
             params: {protocolVersion: '2025-11-25', capabilities: {}, clientInfo: {name: test, version: '1'}}}
            """);

    public static McpSession open(Agent agent) {
        Answer answer = agent.post(url(agent), INITIALIZE);
        answer.json(200);
        return new McpSession(agent, answer.header("Mcp-Session-Id"));
    }

    public static String url(Agent agent) {
        return "/mcp?manifest=toolbox&mode=workspace-write&org=" + agent.org().name();
    }

    /** An operation as the call of a tool. */
    public static JsonNode message(JsonNode operation) {
        ObjectNode message = yaml("").put("jsonrpc", "2.0").put("id", 1).put("method", "tools/call");
        message.putObject("params").put("name", operation.path("op").asText()).set("arguments", operation.get("args"));
        return message;
    }

    public HttpRequest.Builder posting(Object message) {
        return agent.posting(url(agent), message)
                .header("Mcp-Session-Id", id)
                .header("Accept", "application/json, text/event-stream");
    }

    /** The operation's result. */
    public JsonNode perform(JsonNode operation) {
        return Agent.send(posting(message(operation))).json(200).at("/result/structuredContent");
    }
}
