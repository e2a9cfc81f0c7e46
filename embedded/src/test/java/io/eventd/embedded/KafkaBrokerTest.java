package io.eventd.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.FatalException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KafkaBrokerTest {
    @Test
    void keepsAddressAndLargeRecordAfterKill(@TempDir Path directory) throws Exception {
        String largeValue = "x".repeat(9 << 20);
        String address;
        try (KafkaBroker broker = KafkaBroker.start(directory, ServiceProfile.TEMPORARY)) {
            address = broker.getBootstrapServers();
            assertThat(KafkaBroker.findRunningAddress(directory)).contains(address);
            assertThatThrownBy(() -> KafkaBroker.start(directory)).hasMessageContaining("Another eventd is running");
            commitRecord(address, largeValue);
            assertThat(broker.getProcess().getLogFile())
                    .content()
                    .as("JVM warnings")
                    .doesNotContain("WARNING:", "VM warning");
        }
        assertThat(KafkaBroker.findRunningAddress(directory)).isEmpty();

        try (KafkaBroker broker = KafkaBroker.start(directory, ServiceProfile.TEMPORARY);
                var consumer = new KafkaConsumer<>(
                        Map.of(
                                "bootstrap.servers", address,
                                "isolation.level", "read_committed",
                                "auto.offset.reset", "earliest"),
                        new StringDeserializer(),
                        new StringDeserializer())) {
            assertThat(broker.getBootstrapServers()).isEqualTo(address);
            assertThat(consumer.partitionsFor("never-created")).isEmpty();
            consumer.assign(List.of(new TopicPartition("events", 0)));
            List<Integer> lengths = new ArrayList<>();
            Awaitility.await().atMost(Duration.ofMinutes(1)).until(() -> {
                consumer.poll(Duration.ofMillis(100))
                        .forEach(record -> lengths.add(record.value().length()));
                return !lengths.isEmpty();
            });
            assertThat(lengths).containsExactly(largeValue.length());
            assertThat(consumer.listTopics()).doesNotContainKey("never-created");
        }
    }

    @Test
    void persistentBrokerFsyncsEachWrite(@TempDir Path directory) throws Exception {
        try (KafkaBroker broker = KafkaBroker.start(directory, ServiceProfile.PERSISTENT);
                Admin admin = Admin.create(Map.of("bootstrap.servers", broker.getBootstrapServers()))) {
            commitRecord(broker.getBootstrapServers(), "x");
            for (String topic : List.of("events", "__transaction_state")) {
                var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
                Config config =
                        admin.describeConfigs(List.of(resource)).all().get().get(resource);
                assertThat(config.get("flush.messages").value()).as(topic).isEqualTo("1");
            }
        }
    }

    @Test
    void reportsCauseOfStartupFailure(@TempDir Path directory) {
        assertThatThrownBy(
                        () -> KafkaBroker.start(directory, ServiceProfile.TEMPORARY, Map.of("num.io.threads", "many")))
                .isInstanceOf(FatalException.class)
                .hasMessageContaining("num.io.threads");
        assertThat(KafkaBroker.findRunningAddress(directory)).isEmpty();
    }

    private static void commitRecord(String address, String value) throws Exception {
        Map<String, Object> settings =
                Map.of("bootstrap.servers", address, "transactional.id", "test", "max.request.size", 16 << 20);
        try (Admin admin = Admin.create(settings);
                var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            admin.createTopics(List.of(new NewTopic("events", 1, (short) 1)))
                    .all()
                    .get();
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>("events", value)).get();
            producer.commitTransaction();
        }
    }
}
