package dev.paddock.operator.mcp;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.paddock.core.Digest;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.manifest.Sandbox;
import dev.paddock.operator.api.OperationRequests;
import dev.paddock.operator.trust.OrgView;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpStatelessServerHandler;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.McpStatelessServerTransport;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** The SDK's server for each manifest, policy and pair of modes. It speaks the protocol, and the endpoint carries it. */
@Singleton
final class Servers {
    static final ObjectMapper MAPPER = new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
    private static final String CALLS = "paddock.calls";

    /** Performs a tool's call for the request that is being served. */
    interface Calls {
        JsonNode call(Offer.Entry tool, ObjectNode arguments);
    }

    private record Key(Digest manifest, Digest policy, Sandbox sandbox) {}

    private final Cache<Key, Server> servers =
            Caffeine.newBuilder().maximumSize(100).build();
    private final String version;

    Servers(@ConfigProperty(name = "quarkus.application.version") String version) {
        this.version = version;
    }

    Server of(OrgView org, Manifest manifest, Sandbox sandbox) {
        return servers.get(
                new Key(manifest.hash(), org.trust().policyHash(), sandbox),
                _ -> build(new Offer(manifest, sandbox, org.policy().tools())));
    }

    private Server build(Offer offer) {
        var server = new Server();
        List<Offer.Entry> entries = offer.entries();
        Set<String> listed = entries.stream()
                .filter(Offer.Entry::listed)
                .map(Offer.Entry::name)
                .collect(Collectors.toSet());
        var specification = McpServer.sync(server)
                .serverInfo("paddock", version)
                .instructions(offer.instructions())
                .capabilities(
                        McpSchema.ServerCapabilities.builder().tools(false).build())
                .jsonMapper(new JacksonMcpJsonMapper(MAPPER))
                .immediateExecution(true)
                .addToolFilter((_, tool) -> listed.contains(tool.name()))
                // The operation path judges the arguments, and records what it denies.
                .validateToolInputs(false)
                .jsonSchemaValidator((_, _) -> {
                    throw new IllegalStateException("no tool has a schema that the SDK checks");
                });
        for (Offer.Entry entry : entries) {
            specification.toolCall(
                    MAPPER.convertValue(entry.definition().put("name", entry.name()), McpSchema.Tool.class),
                    (context, request) -> result(((Calls) context.get(CALLS))
                            .call(entry, MAPPER.valueToTree(requireNonNullElse(request.arguments(), Map.of())))));
        }
        specification.build();
        return server;
    }

    private static McpSchema.CallToolResult result(JsonNode answer) {
        return McpSchema.CallToolResult.builder()
                .addTextContent(answer.toString())
                .structuredContent(answer)
                .isError(!answer.path("status").asText().equals("ok") && !OperationRequests.isPending(answer))
                .build();
    }

    static final class Server implements McpStatelessServerTransport {
        private @Nullable McpStatelessServerHandler handler;

        McpSchema.JSONRPCResponse answer(McpSchema.JSONRPCRequest request, Calls calls) {
            var context = McpTransportContext.create(Map.of(CALLS, calls));
            Mono<McpSchema.JSONRPCResponse> answer;
            try {
                answer = requireNonNull(handler).handleRequest(context, request);
            } catch (IllegalArgumentException _) {
                // So far the SDK has only read the params.
                answer = Mono.error(McpError.builder(McpSchema.ErrorCodes.INVALID_PARAMS)
                        .message("the params don't fit the method " + request.method())
                        .build());
            }
            return requireNonNull(answer.contextWrite(reactor -> reactor.put(McpTransportContext.KEY, context))
                    .onErrorResume(
                            McpError.class,
                            e -> Mono.just(McpSchema.JSONRPCResponse.error(request.id(), e.getJsonRpcError())))
                    .block());
        }

        @Override
        public void setMcpHandler(McpStatelessServerHandler given) {
            handler = given;
        }

        @Override
        public Mono<Void> closeGracefully() {
            return Mono.empty();
        }
    }
}
