package dev.paddock.operator;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.paddock");

    /** From the top. A package may import those below its row; one that is in no row fails the test. */
    private static final List<List<String>> ROWS = List.of(
            List.of("org", "manifest", "run", "grant", "api", "mcp", "inspector"),
            List.of("operation", "custody"),
            List.of("pool", "gateway", "egress", "browser", "telemetry"),
            List.of("trust", "keys"),
            List.of("ledger", "artifact"),
            List.of("kube"));

    @Test
    void importsGoOneWay() {
        var layers = layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitectureIgnoring("dev.paddock.core..", "dev.paddock.crds..")
                .layer("start-up")
                .definedBy("dev.paddock.operator");
        var above = new ArrayList<>(List.of("start-up"));
        for (List<String> row : ROWS) {
            String name = String.join(", ", row);
            layers = layers.layer(name)
                    .definedBy(row.stream()
                            .map(each -> "dev.paddock.operator." + each + "..")
                            .toArray(String[]::new))
                    .whereLayer(name)
                    .mayOnlyBeAccessedByLayers(above.toArray(String[]::new));
            above.add(name);
        }
        layers.whereLayer("start-up").mayNotBeAccessedByAnyLayer().check(CLASSES);
    }

    @Test
    void operatorsPackagesHaveNoCycle() {
        slices().matching("dev.paddock.operator.(*)..")
                .should()
                .beFreeOfCycles()
                .check(CLASSES);
    }

    @Test
    void coreKnowsNoFramework() {
        noClasses()
                .that()
                .resideInAPackage("dev.paddock.core..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "io.quarkus..",
                        "io.fabric8..",
                        "io.javaoperatorsdk..",
                        "jakarta..",
                        "dev.paddock.crds..",
                        "dev.paddock.operator..")
                .check(CLASSES);
    }
}
