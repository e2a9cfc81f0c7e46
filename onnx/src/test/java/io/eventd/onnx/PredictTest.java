package io.eventd.onnx;

import static io.eventd.onnx.ModelBuilder.DOUBLE;
import static io.eventd.onnx.ModelBuilder.DYNAMIC;
import static io.eventd.onnx.ModelBuilder.FLOAT;
import static io.eventd.onnx.ModelBuilder.INT64;
import static io.eventd.onnx.ModelBuilder.STRING;
import static io.eventd.onnx.ModelBuilder.createListAttribute;
import static io.eventd.onnx.ModelBuilder.createTensorType;
import static io.eventd.onnx.ModelBuilder.createZipMapType;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.jna.NativeLibrary;
import io.eventd.core.config.Pipeline;
import io.eventd.core.event.Event;
import io.eventd.core.expression.CompiledExpression;
import io.eventd.core.expression.EventScope;
import io.eventd.core.expression.Expression;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plugin.Model;
import io.eventd.core.result.RejectedException;
import io.eventd.core.upgrade.SemanticFingerprint;
import io.eventd.core.value.ValueText;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PredictTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(longs = {DYNAMIC, 1, 8})
    void acceptsAnyBatchDimension(long batchSize) throws IOException {
        assertThat(predict(createLinearModel(batchSize, 2f, 0.5f), "3", "4")).isEqualTo("8");
    }

    @Test
    void roundsToSevenDigitsAndPropagatesNull() throws IOException {
        byte[] model = createLinearModel(DYNAMIC, 1f / 3, 0f);
        assertThat(predict(model, "1", "0")).isEqualTo("0.3333333");
        assertThat(predict(model, "1e9", "0")).isEqualTo("333333300");
        assertThat(predict(model, "1e60", "0")).isEqualTo("null");
        assertThat(predict(model, "1", null)).isEqualTo("null");
        assertThatThrownBy(() -> predict(model, "EUR 7", "0")).isInstanceOf(RejectedException.class);
    }

    @Test
    void returnsTheProbabilityOfTheLastClass() throws IOException {
        ModelBuilder.Message integerLabels = createListAttribute("classlabels_int64s", 1, 16);
        ModelBuilder.Message textLabels = createListAttribute("classlabels_strings", "genuine", "stolen");
        List<ModelBuilder> models = List.of(
                createClassifier().addOutput("scores", createTensorType(FLOAT, DYNAMIC, 2)),
                createClassifier()
                        .addNode("ZipMap", List.of("scores"), List.of("map"), integerLabels)
                        .addOutput("map", createZipMapType(INT64)),
                createClassifier()
                        .addNode("ZipMap", List.of("scores"), List.of("map"), textLabels)
                        .addOutput("map", createZipMapType(STRING)));
        for (ModelBuilder model : models) {
            assertThat(predict(model.build(), "1", "2")).isEqualTo("0.75");
        }
        assertThat(predict(createClassifier().build(), "1", "2")).isEqualTo("1");
    }

    @ParameterizedTest
    @ValueSource(ints = {FLOAT, DOUBLE, INT64})
    void distributesTheRowOverInputsInDeclaredOrder(int type) throws IOException {
        byte[] model = new ModelBuilder()
                .addInput("z", createTensorType(type, DYNAMIC, 1))
                .addInput("a", createTensorType(type, DYNAMIC, 1))
                .addNode("Sub", List.of("z", "a"), List.of("y"))
                .addOutput("y", createTensorType(type, DYNAMIC, 1))
                .build();
        assertThat(predict(model, "7", "2")).isEqualTo("5");
    }

    @Test
    void dynamicLengthIsCheckedByTheModel() throws IOException {
        assertThat(predict(
                        createMatMul(DYNAMIC, DYNAMIC).addWeights("w", 1f, 1f).build(), "1", "2"))
                .isEqualTo("3");
        assertThatThrownBy(() -> predict(
                        createMatMul(DYNAMIC, DYNAMIC)
                                .addWeights("w", 1f, 1f, 1f)
                                .build(),
                        "1",
                        "2"))
                .isInstanceOf(RejectedException.class)
                .hasMessageStartingWith("the model risk failed: ");
    }

    @Test
    void rejectsUnusableModels() throws IOException {
        assertThatThrownBy(() -> parsePipeline(createLinearModel(1, 1f, 2f, 3f)))
                .hasMessageContainingAll("t.yaml:4: ", "the model risk takes 3 inputs, not 2");
        assertThatThrownBy(() -> parsePipeline(new byte[] {'P', 'K', 3, 4}))
                .hasMessageContaining("t.yaml:2: models.risk: is not a usable ONNX model");
        assertThatThrownBy(() -> parsePipeline(new byte[0])).hasMessageContaining("is not a usable ONNX model");
        assertThatThrownBy(() -> parsePipeline(new ModelBuilder()
                        .addInput("x", createTensorType(STRING, 1))
                        .addNode("Identity", List.of("x"), List.of("y"))
                        .addOutput("y", createTensorType(STRING, 1))
                        .build()))
                .hasMessageContaining("input x is not a tensor of float");
        // The working directory has this file, so only the configuration keeps the runtime from reading it.
        assertThatThrownBy(() -> parsePipeline(
                        createMatMul(1, 2).addExternalWeights("w", 2, "pom.xml").build()))
                .hasMessageContaining("keeps its weights in another file");
    }

    @Test
    void rejectsMissingAndOversizedFiles() throws IOException {
        assertThatThrownBy(this::parsePipeline).hasMessageContaining("models.risk: no such file");
        try (RandomAccessFile file =
                new RandomAccessFile(directory.resolve("risk.onnx").toFile(), "rw")) {
            file.setLength(Model.MAX_FILE_BYTES + 1L);
        }
        assertThatThrownBy(this::parsePipeline).hasMessageContaining("at most 64 MiB");
    }

    @Test
    void replacedFileChangesOnlyTheMetricThatUsesIt() throws IOException {
        Pipeline before = parsePipeline(createLinearModel(1, 1f, 1f));
        Pipeline after = parsePipeline(createLinearModel(1, 1f, 2f));

        assertThat(SemanticFingerprint.of(after.metrics().getFirst()))
                .isNotEqualTo(SemanticFingerprint.of(before.metrics().getFirst()));
        assertThat(after.metrics().getLast()).isEqualTo(before.metrics().getLast());
        assertThat(evaluateGroup(before, "1", "1")).isEqualTo("2");
        assertThat(evaluateGroup(after, "1", "1")).isEqualTo("3");
    }

    @Test
    void disablesTelemetry() throws IOException {
        parsePipeline(createLinearModel(1, 1f, 1f));
        assertThat(NativeLibrary.getProcess()
                        .getFunction("getenv")
                        .invokeString(new Object[] {"ORT_DISABLE_TELEMETRY"}, false))
                .isEqualTo("1");
    }

    @Test
    void lastReleaseClosesTheSession() {
        byte[] file = createLinearModel(1, 5f);
        String digest = Model.computeDigest(file);
        Model model = Model.acquire(digest, () -> file);
        Model.acquire(digest, () -> file).release();
        assertThat(model.getSession().predict(new float[] {2})).isEqualTo(10);

        model.release();
        assertThat(Model.findOpen(digest)).isEmpty();
        assertThatThrownBy(() -> model.getSession().predict(new float[] {2})).hasMessageContaining("closed");
    }

    private static byte[] createLinearModel(long batchSize, Float... weights) {
        return createMatMul(batchSize, weights.length).addWeights("w", weights).build();
    }

    private static ModelBuilder createMatMul(long batchSize, long inputCount) {
        return new ModelBuilder()
                .addInput("x", createTensorType(FLOAT, batchSize, inputCount))
                .addNode("MatMul", List.of("x", "w"), List.of("y"))
                .addOutput("y", createTensorType(FLOAT, batchSize, 1));
    }

    /** As scikit-learn exports it, the label is the first output. */
    private static ModelBuilder createClassifier() {
        return new ModelBuilder()
                .addInput("x", createTensorType(FLOAT, DYNAMIC, 2))
                .addNode(
                        "LinearClassifier",
                        List.of("x"),
                        List.of("label", "scores"),
                        createListAttribute("classlabels_ints", 0, 1),
                        createListAttribute("coefficients", 0.25f, 0f, 0.25f, 0.25f),
                        createListAttribute("intercepts", 0f, 0f))
                .addOutput("label", createTensorType(INT64, DYNAMIC));
    }

    private String predict(byte[] model, String first, String second) throws IOException {
        return evaluateGroup(parsePipeline(model), first, second);
    }

    private static String evaluateGroup(Pipeline pipeline, String first, String second) {
        CompiledExpression group = new ExpressionCompiler(
                        new EventScope(), pipeline.sources().getFirst().time())
                .compile(Expression.parse(pipeline.metrics().getFirst().by().getFirst()));
        Event event = new Event(2);
        event.getField(0).setText(first);
        if (second != null) {
            event.getField(1).setText(second);
        }
        return ValueText.of(group.evaluate(event));
    }

    private Pipeline parsePipeline(byte[] model) throws IOException {
        Files.write(directory.resolve("risk.onnx"), model);
        return parsePipeline();
    }

    private Pipeline parsePipeline() {
        return PipelineFile.parse("""
                name: t
                models: {risk: risk.onnx}
                source: {topics: a}
                metrics: {m: {by: ["predict('risk', a, b)"], values: {n: count(*)}}, other: {values: {n: count(*)}}}
                """, directory.resolve("t.yaml").toString(), Map.of());
    }
}
