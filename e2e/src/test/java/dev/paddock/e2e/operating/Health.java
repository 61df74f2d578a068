package dev.paddock.e2e.operating;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.cel.bundle.Cel;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelException;
import dev.cel.common.types.SimpleType;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelRuntime;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** What the example's health rules make of a resource. */
final class Health {
    private static final Cel CEL = CelFactory.standardCelBuilder()
            .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
            .addVar("status", SimpleType.DYN)
            .build();

    private Health() {}

    /** Argo CD's verdict, then Flux's. */
    static String of(JsonNode object) throws IOException, CelException {
        return argo(object) + " " + flux(object);
    }

    private static String argo(JsonNode object) throws IOException {
        Path file = Files.writeString(Env.scratch().resolve("object.json"), object.toString());
        String said = Command.run(
                        "argocd",
                        "admin",
                        "settings",
                        "resource-overrides",
                        "health",
                        file.toString(),
                        "--argocd-cm-path",
                        Env.file("examples/gitops/argocd/argocd-cm.yaml").toString())
                .succeeded();
        return ManualTest.matches("STATUS: (\\w+)", said).stream().findAny().orElse(said);
    }

    /** Flux's command has no way to try the expressions. It goes on waiting while there is no status to read. */
    private static String flux(JsonNode object) throws IOException, CelException {
        if (!object.has("status")) {
            return "InProgress";
        }
        JsonNode rules = Json.yaml(Files.readString(Env.file("examples/gitops/flux/orgs.yaml")))
                .at("/spec/healthCheckExprs");
        JsonNode rule = Json.where(rules, "kind", object.path("kind").asText()).getFirst();
        if (holds(rule.path("failed").asText("false"), object)) {
            return "Failed";
        }
        return holds(rule.path("current").asText(), object) ? "Current" : "InProgress";
    }

    private static boolean holds(String expression, JsonNode object) throws CelException {
        CelRuntime.Program program = CEL.createProgram(CEL.compile(expression).getAst());
        return (Boolean)
                program.eval(Map.of("status", new ObjectMapper().convertValue(object.path("status"), Object.class)));
    }
}
