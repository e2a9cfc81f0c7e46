package io.eventd.bench.baseline;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import io.eventd.aggregator.sink.ResultSink;
import io.eventd.bench.workload.Workload;
import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.event.FieldPath;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.kafka.KafkaClientFactory;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;

/**
 * The job that a baseline runs. It is passed in serialized form, so that no baseline spends time parsing eventd's
 * pipeline file.
 *
 * @param fieldsBySource the top-level fields that the job reads from each source
 */
public record BaselineJobSpec(
        Pipeline pipeline,
        Workload workload,
        Map<String, Set<String>> fieldsBySource,
        Properties consumer,
        Properties producer)
        implements Serializable {
    private static final String FILE_NAME = "job.ser";

    public static BaselineJobSpec of(Pipeline pipeline, Workload workload) {
        Map<String, Set<String>> fieldsBySource = new HashMap<>();
        for (CompiledSource source : CompiledSource.ofAll(PipelinePlan.of(pipeline))) {
            fieldsBySource.put(
                    source.config().name(),
                    source.fields().stream()
                            .map(field -> ((FieldPath.Name) field.segments().getFirst()).name())
                            .collect(toCollection(HashSet::new)));
        }
        Properties consumer = KafkaClientFactory.of(pipeline).createInputConsumerProperties();
        consumer.put("auto.offset.reset", "earliest");
        Properties producer = KafkaClientFactory.of(pipeline).createProducerProperties();
        producer.put("transaction.timeout.ms", Long.toString(ResultSink.DEFAULT_TRANSACTION_TIMEOUT.toMillis()));
        return new BaselineJobSpec(pipeline, workload, fieldsBySource, consumer, producer);
    }

    public void write(Path directory) throws IOException {
        try (var out = new ObjectOutputStream(Files.newOutputStream(directory.resolve(FILE_NAME)))) {
            out.writeObject(this);
        }
    }

    static BaselineJobSpec read(Path directory) throws IOException, ClassNotFoundException {
        try (var in = new ObjectInputStream(Files.newInputStream(directory.resolve(FILE_NAME)))) {
            return (BaselineJobSpec) in.readObject();
        }
    }

    /** The metrics of a workload are either all running totals or all windowed. */
    boolean hasRunningTotals() {
        return pipeline.metrics().getFirst().window() instanceof WindowSpec.Total;
    }

    public String resultsTopic() {
        return hasRunningTotals() ? pipeline.totalsTopic() : pipeline.metricsTopic();
    }

    List<BaselineQuery> queries() {
        return pipeline.metrics().stream().map(BaselineQuery::of).toList();
    }

    Set<String> getFields(SourceConfig source) {
        return requireNonNull(fieldsBySource.get(source.name()));
    }

    /** The handwritten baselines read only this source. */
    private SourceConfig getFirstSource() {
        return pipeline.sources().getFirst();
    }

    String topic() {
        return getFirstSource().topics().getFirst();
    }

    int parallelism() {
        return Integer.parseInt(pipeline.flink().getOrDefault("parallelism.default", "1"));
    }

    long outOfOrderMillis() {
        return getFirstSource().time().outOfOrderMillis();
    }

    /** A baseline retains closed windows only if the input has corrections. */
    long latenessMillis() {
        return workload == Workload.CORRECTIONS ? getFirstSource().time().latenessMillis() : 0;
    }

    OrderParser createOrderParser() {
        SourceConfig source = getFirstSource();
        return new OrderParser(source.format() instanceof SourceConfig.Format.Csv, getFields(source));
    }

    record OrderParser(boolean isCsv, Set<String> fields) implements Serializable {
        Order parse(byte[] value) {
            return Order.parse(value, isCsv, fields);
        }
    }
}
