package io.eventd.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.cli.Installation.Command;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.KafkaFutures;
import io.eventd.kafka.TopicReader;
import io.eventd.testing.SharedServices;
import io.eventd.testing.Waits;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The commands {@code init} and {@code check} on topics. */
class TopicSamplingTest extends ProcessTest {
    private static final String PIPELINE =
            "{name: p, source: {topics: [sampled]}, metrics: {m: {values: {n: count(*)}}}}";

    @Test
    @Tag("slow")
    void initAndCheckReadTheEndOfEveryPartition() throws IOException {
        Pipeline pipeline = SharedServices.withSharedAddresses(PipelineFile.parse(PIPELINE, "test", Map.of()));
        KafkaClientFactory clients = KafkaClientFactory.of(pipeline);
        try (Admin admin = clients.createAdmin();
                TopicReader reader = TopicReader.open(clients);
                KafkaProducer<byte[], byte[]> producer = clients.createProducer()) {
            KafkaFutures.await(admin.createTopics(List.of(
                            new NewTopic("sampled", 2, (short) 1),
                            new NewTopic("sampled-empty", 1, (short) 1),
                            new NewTopic("sampled-rows", 1, (short) 1).configs(Map.of("cleanup.policy", "compact"))))
                    .all());
            // Batches that are sent before a partition has a leader can be retried out of sequence.
            reader.fetchStartOffsets(List.of(
                    new TopicPartition("sampled", 0),
                    new TopicPartition("sampled", 1),
                    new TopicPartition("sampled-rows", 0)));
            for (int index = 0; index < 12_000; index++) {
                String value =
                        index < 2000 ? "{\"obsolete\":1}" : "{\"country\":\"c%d\",\"amount\":2}".formatted(index % 2);
                var _ = producer.send(new ProducerRecord<>("sampled", index % 2, null, value.getBytes(UTF_8)));
            }
            var _ = producer.send(
                    new ProducerRecord<>("sampled-rows", "a".getBytes(UTF_8), "{\"v\":1}".getBytes(UTF_8)));
            var _ = producer.send(new ProducerRecord<>("sampled-rows", "a".getBytes(UTF_8), null));
        }

        String yaml = eventd.runSuccessfully(
                "init", "--bootstrap", pipeline.kafka().bootstrap(), "sampled", "sampled-empty", "sampled-rows");
        assertThat(yaml)
                .contains("by: [country]", "sum(amount)", "had no events", "key: [record_key]")
                .doesNotContain("obsolete");

        eventd.writeFile("p.yaml", yaml.replace("sum(amount)", "sum(amout)"));
        // On a busy machine the broker can miss the short timeout.
        Waits.waitUntilAsserted(() -> {
            Command check = eventd.start("check", "p.yaml").awaitExitCode(0);
            assertThat(check.readStdout())
                    .contains("sampled: 10,000 events, of which 0 would", "sampled-rows: 2 events, of which 0 would");
            assertThat(check.readStderr()).contains("did you mean amount?", "sampled-empty has no events");
        });
        assertThat(eventd.start("init", "--bootstrap", pipeline.kafka().bootstrap(), "sampled-missing")
                        .awaitExitCode(1)
                        .readStderr())
                .contains("sampled-missing does not exist");
    }

    @Test
    void checkOnlyWarnsIfTheBrokerDoesNotRespond() throws IOException {
        try (ServerSocket broker = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            eventd.writeFile(
                    "p.yaml",
                    "{kafka: {bootstrap: '127.0.0.1:" + broker.getLocalPort() + "'}, " + PIPELINE.substring(1));
            assertThat(eventd.start("check", "p.yaml").awaitExitCode(0).readStderr())
                    .contains("the topics were not sampled");
        }
    }
}
