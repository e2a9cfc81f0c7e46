package io.eventd.core.expression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PluginRequirements;
import io.eventd.core.plugin.PluginPath;
import io.eventd.core.plugin.ScalarFunction;
import io.eventd.core.upgrade.SemanticFingerprint;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PluginFunctionTest {
    private static final String SERVICE_FILE = "META-INF/services/" + ScalarFunction.class.getName();

    private final ClassLoader originalLoader = Thread.currentThread().getContextClassLoader();

    @TempDir
    Path directory;

    /** {@code probe(mode, x)} exercises the conversion that {@code mode} names. */
    public static class Probe implements ScalarFunction {
        @Override
        public String getName() {
            return "probe";
        }

        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public int getMinArgumentCount() {
            return 2;
        }

        @Override
        public Object evaluate(Arguments arguments) {
            return switch (arguments.getText(0)) {
                case "text" -> arguments.getText(1);
                case "number" -> arguments.getNumber(1);
                case "boolean" -> arguments.getBoolean(1);
                case "double" -> 1 / arguments.getNumber(1).doubleValue();
                case "power" -> BigInteger.TEN.pow(arguments.getNumber(1).intValue());
                case "list" -> List.of();
                case "link" -> throw new NoClassDefFoundError("org/example/Missing");
                default -> throw new IllegalStateException("no mode " + arguments.getText(0));
            };
        }
    }

    public static class ProbeVersion2 extends Probe {
        @Override
        public int getVersion() {
            return 2;
        }
    }

    public static class ProbeCopy extends Probe {}

    public static class Nvl extends Probe {
        @Override
        public String getName() {
            return "nvl";
        }
    }

    public static class UpperCaseName extends Probe {
        @Override
        public String getName() {
            return "Probe";
        }
    }

    @AfterEach
    void uninstallPlugins() {
        Thread.currentThread().setContextClassLoader(originalLoader);
        PluginPath.install("");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            probe('text', x)    | {"x":[1]}     | '[1]'
            probe('number', x)  | {"x":"1.50"}  | 1.5
            probe('number', x)  | {"x":"EUR 7"} | bad-value
            probe('boolean', x) | {"x":"true"}  | true
            probe('double', x)  | {"x":8}       | 0.125
            probe('double', x)  | {"x":0}       | null
            probe('power', x)   | {"x":20}      | 100000000000000000000
            probe('power', x)   | {"x":600}     | too-large
            probe('list', x)    | {"x":1}       | bad-value
            probe('other', x)   | {"x":1}       | bad-value
            probe('other', x)   | {}            | null
            try(probe('other', x)) | {"x":1}    | null
            """)
    void convertsArgumentsResultsAndExceptions(String expression, String event, String expected) throws IOException {
        installFunctions(Probe.class);
        assertThat(ExpressionRunner.evaluate(PluginCallPinner.pinCalls(expression, Map.of()), event))
                .isEqualTo(expected);
    }

    @Test
    void missingDependencyIsFatal() throws IOException {
        installFunctions(Probe.class);
        assertThatThrownBy(() -> ExpressionRunner.evaluate("probe@1('link', x)", "{\"x\":1}"))
                .isInstanceOf(FatalException.class)
                .hasMessageContainingAll("probe cannot run", "org/example/Missing");
    }

    @Test
    void errorOmitsConstantArguments() throws IOException {
        installFunctions(Probe.class);
        assertThatThrownBy(() -> parseWhere("probe('s3cret', 1)"))
                .hasMessageContaining("probe threw java.lang.IllegalStateException: no mode <argument 1>");
    }

    @Test
    void pinsOnlyCallsToTheHighestVersion() throws IOException {
        installFunctions(Probe.class, ProbeVersion2.class);
        assertThat(PluginCallPinner.pinCalls(
                        "PROBE ('probe(', probe) /* probe(x) */ = \"probe\"(a, probe@1(b, c))", Map.of()))
                .isEqualTo("probe@2 ('probe(', probe) /* probe(x) */ = probe@2(a, probe@1(b, c))");
    }

    @Test
    void newVersionChangesTheDefinition() throws IOException {
        installFunctions(Probe.class);
        Pipeline first = parseWhere("probe('boolean', x)");
        installFunctions(ProbeVersion2.class);
        Pipeline second = parseWhere("probe('boolean', x)");

        assertThat(SemanticFingerprint.of(second.metrics().getFirst()))
                .isNotEqualTo(SemanticFingerprint.of(first.metrics().getFirst()));
        assertThat(PluginRequirements.of(first).findMissingFunctions()).containsExactly("probe@1");
        assertThat(PluginRequirements.of(second).findMissingFunctions()).isEmpty();
    }

    @Test
    void pinsEverySettingThatHasExpressions() throws IOException {
        installFunctions(Probe.class);
        Pipeline pipeline = PipelineFile.parse("""
                name: t
                sources:
                  a: {topics: a, fields: {f: "F(x)"}}
                  b: {topics: b}
                  c: {topics: c, key: [id]}
                streams:
                  s:
                    from: a
                    unnest: {item: "F(x)"}
                    lookup: {row: {table: c, key: ["F(x)"]}}
                    join: {other: {from: b, match: "F(x) = other.id", within: 1m}}
                    sequence: {by: ["F(x)"]}
                    fields: {g: "F(lag(x))"}
                    where: F(x)
                metrics:
                  m:
                    from: s
                    where: F(x)
                    by: ["F(x)", y]
                    values: {v: "F(max(F(x)))"}
                    having: F(v)
                    top: {n: 1, by: v, per: ["F(x)"]}
                """.replace("F(", "probe('text', "), "t.yaml", Map.of());

        assertThat(List.of(pipeline.sources(), pipeline.streams(), pipeline.metrics())
                        .toString())
                .doesNotContain("probe(");
        assertThat(PluginRequirements.of(
                        DefinitionHistory.createInitial(pipeline).epochs()))
                .isEqualTo(new PluginRequirements(List.of("probe@1"), List.of()));
    }

    @Test
    void reportsInvalidCallsWithTheirLine() throws IOException {
        installFunctions(Probe.class);
        assertThatThrownBy(() -> parseWhere("probe(x)"))
                .hasMessageContainingAll(":3: ", "probe takes 2 arguments, not 1");
        assertThatThrownBy(() -> parseWhere("probe@3(a, b)")).hasMessageContaining("no plugin provides probe@3");
        assertThatThrownBy(() -> parseWhere("predict('m', a) > 1")).hasMessageContaining("no model is named m");
        assertThatThrownBy(() -> parseWhere("predict(m, a) > 1")).hasMessageContaining("name in single quotes");
    }

    @Test
    void rejectsInvalidAndAmbiguousNames() throws IOException {
        installFunctions(Probe.class, ProbeCopy.class);
        assertThatThrownBy(PluginFunctions::load).hasMessageContainingAll("ProbeCopy", "both declare version 1");
        installFunctions(Nvl.class);
        assertThatThrownBy(PluginFunctions::load).hasMessageContaining("nvl, which is built in");
        installFunctions(UpperCaseName.class);
        assertThatThrownBy(PluginFunctions::load).hasMessageContaining("A name must match");
    }

    @Test
    void brokenPluginAffectsOnlyFilesThatCallAPlugin() throws IOException {
        installJar(SERVICE_FILE, "org.example.Missing");
        assertThat(parseWhere("lower(x) = 'a'").metrics()).hasSize(1);
        assertThatThrownBy(() -> parseWhere("probe(a, b)"))
                .hasMessageContainingAll("Cannot load a plugin", "org.example.Missing");
    }

    @Test
    void rejectsInvalidPathEntries() throws IOException {
        assertThatThrownBy(() -> PluginPath.install(directory + "/absent")).hasMessageContaining("does not exist");
        assertThatThrownBy(() -> installJar("io/eventd/core/plugin/ScalarFunction.class", ""))
                .hasMessageContaining("contains eventd's own classes");
        Files.writeString(directory.resolve("0.jar"), "<html>");
        assertThatThrownBy(() -> PluginPath.install(directory.toString()))
                .hasMessageContaining("0.jar is not a readable jar");
    }

    private static Pipeline parseWhere(String condition) {
        return PipelineFile.parse(
                "name: t\nsource: {topics: a}\nmetrics: {m: {where: \"" + condition + "\", values: {n: count(*)}}}",
                "t.yaml",
                Map.of());
    }

    private void installFunctions(Class<?>... classes) throws IOException {
        installJar(SERVICE_FILE, Stream.of(classes).map(Class::getName).collect(joining("\n")));
    }

    private void installJar(String entryName, String content) throws IOException {
        Path jar = Files.createTempFile(directory, "plugin", ".jar");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            out.putNextEntry(new JarEntry(entryName));
            out.write(content.getBytes(UTF_8));
        }
        uninstallPlugins();
        PluginPath.install(jar.toString());
    }
}
