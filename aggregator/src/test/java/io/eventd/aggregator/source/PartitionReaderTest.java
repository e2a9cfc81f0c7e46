package io.eventd.aggregator.source;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.RetriableException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.engine.InputMode;
import io.eventd.kafka.KafkaClientFactory;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class PartitionReaderTest {
    @Test
    @SuppressWarnings("unchecked") // The proxy of ReaderOutput accepts any element.
    void allowsRestartIfConsumerCannotBeCreated() throws IOException {
        RetriableException failure = new RetriableException("The host name is unknown.");
        KafkaFetcher fetcher = new KafkaFetcher(() -> {
            throw failure;
        });
        fetcher.assignPartition(new TopicPartition("in", 0), new OffsetAndMetadata(0));

        try (ServerSocket broker = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                PartitionReader reader = createReader(fetcher, "127.0.0.1:" + broker.getLocalPort())) {
            assertThatThrownBy(() -> reader.pollNext(createNoOpProxy(ReaderOutput.class)))
                    .isSameAs(failure);
        }
    }

    private static PartitionReader createReader(KafkaFetcher fetcher, String bootstrap) {
        Pipeline pipeline = PipelineFile.parse(
                "{name: p, kafka: {bootstrap: '%s'}, source: {topics: [in]}, metrics: {m: {values: {n: count(*)}}}}"
                        .formatted(bootstrap),
                "p.yaml",
                Map.of());
        AssignedPartitions partitions =
                new AssignedPartitions(PipelinePlan.of(pipeline), List.of(), InputMode.STREAM, () -> 0);
        AsyncEndOffsetChecker checker =
                new AsyncEndOffsetChecker(KafkaClientFactory.of(pipeline), bootstrap, partitions);
        return new PartitionReader(
                fetcher, () -> fetcher, createNoOpProxy(SourceReaderContext.class), partitions, checker, true);
    }

    private static <T> T createNoOpProxy(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> null));
    }
}
