package io.eventd.bench.baseline;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.formats.InputFormats;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicReader;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * The upper bound on throughput: plain consumers and eventd's decoder, without Flink or state. Its only result is the
 * event count.
 */
public final class DecodeOnlyBaseline {
    private DecodeOnlyBaseline() {}

    /** The argument is the job's directory. */
    public static void main(String[] arguments) throws Exception {
        BaselineJobSpec job = BaselineJobSpec.read(Path.of(arguments[0]));
        LongAdder decoded = new LongAdder();
        CompletableFuture.allOf(IntStream.range(0, job.parallelism())
                        .mapToObj(threadIndex -> CompletableFuture.runAsync(
                                () -> decode(job, threadIndex, decoded), work -> new Thread(work).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
        try (var producer = KafkaClientFactory.of(job.pipeline()).createProducer()) {
            producer.send(new ProducerRecord<>(job.resultsTopic(), formatResult(decoded.sum())))
                    .get();
        }
        // Like the other systems, keep running until the benchmark kills the process.
        Thread.currentThread().join();
    }

    public static byte[] formatResult(long events) {
        return ("{\"metric\":\"decoded\",\"payload\":{\"events\":" + events + "}}").getBytes(UTF_8);
    }

    private static void decode(BaselineJobSpec job, int threadIndex, LongAdder decoded) {
        for (CompiledSource compiled : CompiledSource.ofAll(PipelinePlan.of(job.pipeline()))) {
            decodeSource(job, compiled, threadIndex, decoded);
        }
    }

    private static void decodeSource(BaselineJobSpec job, CompiledSource compiled, int threadIndex, LongAdder decoded) {
        EventDecoder decoder = InputFormats.createDecoder(compiled);
        Event event = compiled.createEvent();
        try (TopicReader reader = TopicReader.open(KafkaClientFactory.of(job.pipeline()))) {
            List<TopicPartition> partitions = reader
                    .listPartitions(compiled.config().topics().getFirst())
                    .stream()
                    .filter(partition -> partition.partition() % job.parallelism() == threadIndex)
                    .toList();
            reader.read(partitions, TopicReader.EndOffsetMode.LAST_STABLE_OFFSET, record -> {
                event.setValue(record.value());
                if (decoder.decode(event)) {
                    decoded.increment();
                }
            });
        }
    }
}
