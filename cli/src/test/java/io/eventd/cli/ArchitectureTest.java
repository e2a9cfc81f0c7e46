package io.eventd.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.Architectures.LayeredArchitecture;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.DefinitionEpoch;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Enforces the module table of docs/architecture.md. */
class ArchitectureTest {
    private static final String FLINK = "org.apache.flink..";
    private static final String KAFKA = "org.apache.kafka..";
    private static final String LETTUCE = "io.lettuce..";

    private record Layer(String name, List<String> allowedDependencies) {
        static Layer of(String name, String... allowedDependencies) {
            return new Layer(name, List.of(allowedDependencies));
        }
    }

    /** Each layer is a package under io.eventd. The command line, which may use all of them, is not listed. */
    private static final List<Layer> LAYERS = List.of(
            Layer.of("core"),
            Layer.of("embedded", "core"),
            Layer.of("formats", "core"),
            Layer.of("onnx", "core"),
            Layer.of("kafka", "core"),
            Layer.of("engine", "core"),
            Layer.of("aggregator", "core", "formats", "kafka", "engine"),
            Layer.of("projector", "core", "kafka"),
            Layer.of("redis", "core", "kafka", "projector"),
            Layer.of("dashboard", "core", "kafka", "redis"),
            Layer.of("audit", "core", "formats", "kafka", "redis"),
            Layer.of("chaos", "core", "kafka", "embedded", "redis", "audit"));

    private static JavaClasses productClasses;

    @BeforeAll
    static void importProductClasses() {
        ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
        productClasses = new ClassFileImporter()
                .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                .withImportOption(location -> !location.contains("/io/eventd/testing/"))
                .importPackages("io.eventd");
    }

    @Test
    void modulesUseOnlyTheirAllowedDependencies() {
        LayeredArchitecture architecture = layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("cli")
                .definedBy("io.eventd.cli..");
        for (Layer layer : LAYERS) {
            architecture = architecture.layer(layer.name()).definedBy("io.eventd." + layer.name() + "..");
        }
        for (Layer layer : LAYERS) {
            var rule = architecture.whereLayer(layer.name());
            architecture = layer.allowedDependencies().isEmpty()
                    ? rule.mayNotAccessAnyLayer()
                    : rule.mayOnlyAccessLayers(layer.allowedDependencies().toArray(String[]::new));
        }
        architecture.ensureAllClassesAreContainedInArchitecture().check(productClasses);
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("io.eventd.(**)").should().beFreeOfCycles().check(productClasses);
    }

    @Test
    void coreFormatsAndEngineUseNoFlinkKafkaOrRedis() {
        forbidDependencies("io.eventd.core..", FLINK, KAFKA, LETTUCE);
        forbidDependencies("io.eventd.formats..", FLINK, KAFKA, LETTUCE);
        forbidDependencies("io.eventd.engine..", FLINK, KAFKA, LETTUCE);
    }

    @Test
    void servicesUseOnlyTheClientsOfTheirOwnSystems() {
        forbidDependencies("io.eventd.kafka..", FLINK, LETTUCE);
        forbidDependencies("io.eventd.aggregator..", LETTUCE);
        forbidDependencies("io.eventd.projector..", FLINK, LETTUCE);
        forbidDependencies("io.eventd.redis..", FLINK);
        forbidDependencies("io.eventd.dashboard..", FLINK, LETTUCE);
    }

    @Test
    void auditorSharesNoWindowOrAggregateCode() {
        forbidDependencies("io.eventd.audit..", "io.eventd.core.window..", "io.eventd.core.aggregate..", FLINK);
    }

    @Test
    void configurationRecordsAreNotBoundToJson() {
        forbidDependencies("io.eventd.core.config..", "com.fasterxml.jackson..", "tools.jackson..");
    }

    @Test
    void onlyCoreReadsTheSourceWithoutThePlan() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.eventd.core..")
                .should()
                .callMethod(Pipeline.class, "source")
                .orShould()
                .callMethod(DefinitionEpoch.class, "source")
                .check(productClasses);
    }

    private static void forbidDependencies(String sourcePackage, String... forbiddenPackages) {
        noClasses()
                .that()
                .resideInAPackage(sourcePackage)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(forbiddenPackages)
                .check(productClasses);
    }
}
