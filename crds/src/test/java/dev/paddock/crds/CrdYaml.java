package dev.paddock.crds;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crdv2.generator.CRDGenerator;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** Generates a CRD from its Java type, and adds what the generator's annotations can't say. */
final class CrdYaml {
    private static final YAMLMapper YAML = YAMLMapper.builder()
            .disable(YAMLGenerator.Feature.WRITE_DOC_START_MARKER, YAMLGenerator.Feature.SPLIT_LINES)
            .build();
    private static final Map<String, String> ITEM_PATTERNS = Map.of(
            "manifestHashes", Api.DIGEST,
            "runnerHashes", Api.DIGEST,
            "allowedExecutables", Api.NAME,
            "allowedTools", Api.NAME);
    private static final Map<String, String> LIST_KEYS = Map.of("conditions", "type", "signers", "name");
    /** What unchanged(FIELD) stands for in a rule. The API server finds no bound on the cost of comparing optionals. */
    private static final String UNCHANGED =
            "(has(self.$1) ? has(oldSelf.$1) && self.$1 == oldSelf.$1 : !has(oldSelf.$1))";

    private CrdYaml() {}

    static ObjectNode tree(Class<? extends HasMetadata> type, Path scratch) throws IOException {
        new CRDGenerator()
                .customResourceClasses(type)
                .inOutputDir(scratch.toFile())
                .generate();
        String generated = Files.readString(scratch.resolve(HasMetadata.getFullResourceName(type) + "-v1.yml"));
        ObjectNode crd = new KubernetesSerialization().unmarshal(generated, ObjectNode.class);
        crd.withObject("/metadata/annotations").put("helm.sh/resource-policy", "keep");

        ObjectNode version = crd.withObject("/spec/versions/0");
        List<String> columns = Arrays.stream(type.getAnnotationsByType(AdditionalPrinterColumn.class))
                .map(AdditionalPrinterColumn::name)
                .toList();
        List<JsonNode> inDeclaredOrder = version.path("additionalPrinterColumns")
                .valueStream()
                .sorted(Comparator.comparingInt(
                        column -> columns.indexOf(column.get("name").asText())))
                .toList();
        version.putArray("additionalPrinterColumns").addAll(inDeclaredOrder);

        ObjectNode root = version.withObject("/schema/openAPIV3Schema");
        root.put("description", type.getAnnotation(JsonClassDescription.class).value());
        root.putArray("required").add("spec");
        root.withObject("/properties/spec").put("description", "What is asked for.");
        if (root.get("properties").get("status") instanceof ObjectNode status) {
            status.put("description", "What the operator has seen. Only the operator writes it.");
        }
        refine("", root);
        return crd;
    }

    static String text(ObjectNode crd) throws IOException {
        return "# Generated from the Java types by CrdDriftTest. Do not edit.\n" + YAML.writeValueAsString(crd);
    }

    private static void refine(String name, ObjectNode schema) {
        // A rule on a record component is found on both its field and its accessor.
        if (schema.get("x-kubernetes-validations") instanceof ArrayNode rules) {
            List<JsonNode> distinct = rules.valueStream().distinct().toList();
            rules.removeAll().addAll(distinct);
            distinct.forEach(rule -> ((ObjectNode) rule)
                    .put("rule", rule.get("rule").asText().replaceAll("unchanged\\((\\w+)\\)", UNCHANGED)));
        }
        if (ITEM_PATTERNS.containsKey(name)) {
            schema.withObject("/items").put("pattern", ITEM_PATTERNS.get(name));
        }
        if (LIST_KEYS.containsKey(name)) {
            schema.put("x-kubernetes-list-type", "map")
                    .putArray("x-kubernetes-list-map-keys")
                    .add(LIST_KEYS.get(name));
        }
        if (schema.has("x-kubernetes-int-or-string")) {
            schema.put("pattern", Api.QUANTITY);
        }
        // YAML reads an unquoted off as false, which can only mean off.
        if (name.equals("networkPolicy")) {
            schema.putArray("enum")
                    .add("off")
                    .add("proxy-only")
                    .add("allowlist")
                    .add("full")
                    .add(false);
        }
        if (name.equals("args") && !schema.has("type")) {
            schema.put("type", "object");
        }
        for (String bound : List.of("minimum", "maximum")) {
            if (schema.has(bound)) {
                schema.put(bound, schema.get(bound).longValue());
            }
        }
        schema.path("properties").forEachEntry((field, child) -> refine(field, (ObjectNode) child));
        if (schema.get("items") instanceof ObjectNode items) {
            refine("", items);
        }
    }
}
