package io.eventd.bench.baseline;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.bench.environment.BenchmarkTarget;
import io.eventd.bench.workload.EventGenerator;
import io.eventd.bench.workload.InputDataset;
import io.eventd.bench.workload.Workload;
import io.eventd.cli.generate.DefaultPipeline;
import io.eventd.core.config.Pipeline;
import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.value.ValueText;
import io.eventd.formats.InputFormats;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

class WorkloadsTest {
    @TempDir
    Path directory;

    @Test
    void defaultWorkloadEqualsDefaultPipeline() throws IOException {
        Pipeline shipped = PipelineFile.parse(DefaultPipeline.readYaml(), DefaultPipeline.FILE_NAME, Map.of());
        Pipeline benchmarked = createPipeline(Workload.DEFAULT);

        assertThat(benchmarked.metrics())
                .usingRecursiveComparison()
                .ignoringFields("from")
                .isEqualTo(shipped.metrics());
        assertThat(benchmarked.sources())
                .usingRecursiveComparison()
                .ignoringFields("name", "topics")
                .isEqualTo(shipped.sources());
    }

    @ParameterizedTest
    @EnumSource
    void pipelineIsValidAndReadsTopicsOfItsDataset(Workload workload) throws IOException {
        assertThat(PipelinePlan.of(createPipeline(workload)).inputTopics())
                .containsExactlyInAnyOrderElementsOf(
                        workload.createDataset(1000, 1000).listTopics());
    }

    @ParameterizedTest
    @EnumSource(names = {"AVRO", "PROTOBUF"})
    void binaryWorkloadHasEventsOfDefaultWorkload(Workload workload) throws IOException {
        assertThat(decodeEvents(workload)).isEqualTo(decodeEvents(Workload.DEFAULT));
    }

    @ParameterizedTest
    @MethodSource("listHandwrittenWorkloads")
    void baselinesDecodeAndFilterLikeEventd(Workload workload) throws IOException {
        BaselineJobSpec job = BaselineJobSpec.of(createPipeline(workload), workload);
        CompiledSource compiled = compileSource(job.pipeline());
        EventGenerator events = createGenerator(workload);
        Event event = compiled.createEvent();

        for (int count = 0; count < 50; count++) {
            byte[] value = events.next(1_700_000_000_000L);
            event.setValue(value);
            InputFormats.createDecoder(compiled).decode(event);
            Order order = job.createOrderParser().parse(value);

            assertThat(order.time).isEqualTo(event.eventTime);
            assertThat(job.queries().stream().map(query -> query.matches(order)))
                    .isEqualTo(compiled.metrics().stream()
                            .map(metric -> metric.matches(event))
                            .toList());
        }
    }

    static Stream<Workload> listHandwrittenWorkloads() {
        return Stream.of(Workload.values()).filter(Workload::hasHandwrittenBaselines);
    }

    private List<String> decodeEvents(Workload workload) throws IOException {
        CompiledSource compiled = compileSource(createPipeline(workload));
        EventDecoder decoder = InputFormats.createDecoder(compiled);
        EventGenerator events = createGenerator(workload);
        Event event = compiled.createEvent();
        List<String> values = new ArrayList<>();
        for (int count = 0; count < 50; count++) {
            event.setValue(events.next(1_700_000_000_000L));
            decoder.decode(event);
            for (int fieldIndex = 0; fieldIndex < compiled.fields().size(); fieldIndex++) {
                values.add(ValueText.of(event.getField(fieldIndex)));
            }
        }
        return values;
    }

    private static CompiledSource compileSource(Pipeline pipeline) {
        return CompiledSource.ofAll(PipelinePlan.of(pipeline)).getFirst();
    }

    private static EventGenerator createGenerator(Workload workload) {
        InputDataset input = workload.createDataset(1000, 1000);
        return new EventGenerator(input.profiles().getFirst(), input);
    }

    private Pipeline createPipeline(Workload workload) throws IOException {
        return new BenchmarkTarget("localhost:9092", directory)
                .createPipeline(workload, workload.createDataset(1000, 1000))
                .pipeline();
    }
}
