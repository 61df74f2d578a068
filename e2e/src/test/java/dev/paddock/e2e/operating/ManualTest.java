package dev.paddock.e2e.operating;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The manual keeps up with the product. */
class ManualTest {

    @ParameterizedTest
    @CsvSource({
        "orgs, org",
        "runnermanifests, runner-manifest",
        "sandboxruns, sandbox-run",
        "capabilitygrants, capability-grant"
    })
    void eachResourcesPageNamesEveryField(String plural, String page) throws IOException {
        JsonNode schema = Json.yaml(Files.readString(Env.file("crds/yaml/" + plural + ".yaml")))
                .at("/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties");
        var fields = new ArrayList<>(names(schema));
        fields.addAll(names(schema.at("/manifest/properties")));
        fields.addAll(names(schema.at("/limits/properties")));

        assertThat(code(page)).containsAll(fields);
    }

    @Test
    void installingNamesEveryValue() throws IOException {
        assertThat(code("install"))
                .containsAll(names(Json.yaml(Files.readString(Env.file("helm/paddock/values.yaml")))));
    }

    @Test
    void everyReasonIsExplained() throws IOException {
        List<String> reasons = matches(
                "(?m)^    ([A-Z_]+)[,;]$",
                Files.readString(Env.file("core/src/main/java/dev/paddock/core/Reason.java")));

        assertThat(code("reasons"))
                .containsAll(reasons.stream()
                        .map(reason -> reason.toLowerCase(Locale.ROOT))
                        .toList());
    }

    @Test
    void everyLinkLeadsToAFileAndAHeading() throws IOException {
        var broken = new ArrayList<String>();
        for (String folder : List.of(".", "docs")) {
            try (var pages = Files.newDirectoryStream(Env.file(folder), "*.md")) {
                for (Path page : pages) {
                    for (String link : matches("]\\((?!https?:)([^) ]+)\\)", Files.readString(page))) {
                        if (!leadsSomewhere(page, link.split("#", 2))) {
                            broken.add(page.getFileName() + ": " + link);
                        }
                    }
                }
            }
        }

        assertThat(broken).isEmpty();
    }

    private static boolean leadsSomewhere(Path page, String[] link) throws IOException {
        Path target = link[0].isEmpty() ? page : page.resolveSibling(link[0]);
        return Files.exists(target)
                && (link.length == 1
                        || matches("(?m)^#+ (.+)$", Files.readString(target)).stream()
                                .map(heading -> heading.toLowerCase(Locale.ROOT)
                                        .replaceAll("[^\\w -]", "")
                                        .replace(' ', '-'))
                                .anyMatch(link[1]::equals));
    }

    /** The words that a page sets as code, outside its examples. */
    private static List<String> code(String page) throws IOException {
        String prose = Page.read(page).text().replaceAll("(?ms)^```\\w.*?^```$", "");
        return matches("(\\w+)", String.join(" ", matches("`([^`]+)`", prose)));
    }

    private static List<String> names(JsonNode object) {
        return object.propertyStream().map(field -> field.getKey()).toList();
    }

    static List<String> matches(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
