package dev.paddock.crds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** After changing a type, rewrite crds/yaml with {@code mvn -pl crds test -Dcrds.write}. */
@ParameterizedClass
@ValueSource(classes = {Org.class, RunnerManifest.class, SandboxRun.class, CapabilityGrant.class, Login.class})
class CrdDriftTest {
    private final Class<? extends HasMetadata> type;

    @TempDir
    Path scratch;

    CrdDriftTest(Class<? extends HasMetadata> type) {
        this.type = type;
    }

    @Test
    void committedYamlMatchesTheType() throws IOException {
        Path committed = Path.of("yaml", HasMetadata.getPlural(type) + ".yaml");
        String generated = CrdYaml.text(CrdYaml.tree(type, scratch));
        if (System.getProperty("crds.write") != null) {
            Files.writeString(committed, generated);
        }
        assertThat(committed).content(UTF_8).isEqualTo(generated);
    }

    @Test
    void everyFieldIsDescribed() throws IOException {
        var undescribed = new ArrayList<String>();
        visit("", schema(), (path, field) -> {
            if (!field.has("description")) {
                undescribed.add(path);
            }
        });
        assertThat(undescribed).isEmpty();
    }

    @Test
    void theApiServerAddsNothingToWhatIsSignedOrHashed() throws IOException {
        var changing = new ArrayList<String>();
        visit("", schema(), (path, field) -> {
            boolean signed = path.startsWith(".spec.manifest") || path.startsWith(".spec.policy");
            boolean inexact = field.path("type").asText().equals("integer")
                    && field.path("maximum").asLong(Long.MAX_VALUE) >= 1L << 53;
            if (signed && (field.has("default") || field.has("nullable") || inexact)) {
                changing.add(path);
            }
        });
        assertThat(changing).isEmpty();
    }

    private JsonNode schema() throws IOException {
        return CrdYaml.tree(type, scratch).requiredAt("/spec/versions/0/schema/openAPIV3Schema");
    }

    private static void visit(String path, JsonNode schema, BiConsumer<String, JsonNode> visitor) {
        (schema.has("items") ? schema.get("items") : schema).path("properties").forEachEntry((name, field) -> {
            visitor.accept(path + "." + name, field);
            visit(path + "." + name, field, visitor);
        });
    }
}
