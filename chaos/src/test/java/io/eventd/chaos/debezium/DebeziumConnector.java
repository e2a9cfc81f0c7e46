package io.eventd.chaos.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import io.eventd.core.config.Pipeline;
import io.eventd.embedded.Ports;
import io.eventd.kafka.KafkaClientFactory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Runs Debezium's PostgreSQL connector, and writes its records to Kafka as Kafka Connect would. */
public final class DebeziumConnector implements AutoCloseable {
    private final KafkaProducer<byte[], byte[]> producer;
    private final DebeziumEngine<ChangeEvent<String, String>> engine;
    private final List<ChangeEvent<String, String>> changes = new ArrayList<>();
    private long sentCount;
    private volatile IllegalStateException failure;

    /** The topic of a table is {@code shop.public.<table>}. */
    public DebeziumConnector(PostgresServer database, Pipeline pipeline) {
        producer = KafkaClientFactory.of(pipeline).createEventProducer();
        Properties settings = new Properties();
        settings.setProperty("name", "shop");
        settings.setProperty("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
        settings.setProperty("offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore");
        settings.setProperty("database.hostname", Ports.LOOPBACK);
        settings.setProperty("database.port", Integer.toString(database.getPort()));
        settings.setProperty("database.user", PostgresServer.USER);
        settings.setProperty("database.password", "");
        settings.setProperty("database.dbname", PostgresServer.DATABASE);
        settings.setProperty("plugin.name", "pgoutput");
        settings.setProperty("topic.prefix", "shop");
        // By default the connector skips truncations.
        settings.setProperty("skipped.operations", "none");
        engine = DebeziumEngine.create(Json.class)
                .using(settings)
                .using((success, message, error) ->
                        failure = success ? null : new IllegalStateException(message, error))
                .notifying(this::handleChange)
                .build();
        Thread.ofPlatform().daemon().name("debezium").start(engine);
    }

    private synchronized void handleChange(ChangeEvent<String, String> change) {
        changes.add(change);
        sendChange(change);
    }

    /** Sends the last records again, as a connector does that restarts from its last stored offset. */
    public synchronized void redeliverChanges(int count) {
        changes.subList(Math.max(0, changes.size() - count), changes.size()).forEach(this::sendChange);
    }

    private void sendChange(ChangeEvent<String, String> change) {
        var record = new ProducerRecord<>(change.destination(), toBytes(change.key()), toBytes(change.value()));
        var _ = producer.send(record, (_, error) -> {
            if (error != null) {
                failure = new IllegalStateException("Cannot write to " + record.topic() + ".", error);
            }
        });
        sentCount++;
    }

    private static byte[] toBytes(String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }

    /** Throws if the connector has failed. */
    public synchronized long getSentCount() {
        if (failure != null) {
            throw failure;
        }
        return sentCount;
    }

    public synchronized boolean hasSentText(String text) {
        return changes.stream()
                .anyMatch(change -> change.value() != null && change.value().contains(text));
    }

    @Override
    public void close() throws IOException {
        try (producer) {
            if (failure == null) {
                engine.close();
            }
        }
    }
}
