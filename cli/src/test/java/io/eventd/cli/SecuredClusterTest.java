package io.eventd.cli;

import static io.eventd.cli.HttpEndpoint.createServerWait;
import static io.eventd.cli.SecuredServices.KAFKA_PASSWORD;
import static io.eventd.cli.SecuredServices.REDIS_PASSWORD;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.chaos.cluster.SchemaRegistryStub;
import io.eventd.cli.Installation.Command;
import io.eventd.embedded.Ports;
import io.eventd.kafka.KafkaFutures;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** The separate services, on Kafka and Redis servers that grant only the permissions that the manual lists. */
@Tag("slow")
class SecuredClusterTest extends ProcessTest {
    private static final String FLINK_SECRET = "flink-Tn62cd";
    private static final String WRONG_PASSWORD = "wrong-Bf93ms";
    private static final String[] SECRETS = {KAFKA_PASSWORD, REDIS_PASSWORD, FLINK_SECRET, WRONG_PASSWORD};
    private static final String PIPELINE = """
            name: shop
            flink: {parallelism.default: 1, s3.secret-key: %s, example.password: %<s}
            source: {topics: [orders], time: {field: t}}
            metrics:
              sales: {where: amount > 0, values: {total: sum(amount)}}
            """.formatted(FLINK_SECRET);
    private static final String TOTAL_KEY = "shop:metrics:sales:total:global";

    private static SecuredServices services;

    @BeforeAll
    static void startServices(@TempDir Path directory) throws IOException {
        services = new SecuredServices(directory);
    }

    @AfterAll
    static void stopServices() {
        services.close();
    }

    @Test
    void runsAndStopsWithoutExposingSecrets() throws IOException {
        eventd.writeFile("p.yaml", PIPELINE + services.formatConnectionSettings(KAFKA_PASSWORD, REDIS_PASSWORD));
        eventd.environment.put("EVENTD_LOG", "debug");
        HttpEndpoint flink = HttpEndpoint.onFreePort();
        HttpEndpoint jobManager = HttpEndpoint.onFreePort();
        HttpEndpoint taskManager = HttpEndpoint.onFreePort();
        HttpEndpoint projector = HttpEndpoint.onFreePort();
        int rpc = Ports.allocateFreePort();
        List<Command> cluster = List.of(
                startCommand(
                        "jobmanager p.yaml --port " + flink + " --rpc-port " + rpc + " --metrics-port " + jobManager),
                startCommand("taskmanager --jobmanager 127.0.0.1:" + rpc + " --metrics-port " + taskManager),
                startCommand("projector p.yaml --metrics-port " + projector));
        eventd.environment.clear();

        sendEvents(
                "{\"t\":\"2024-01-01\",\"amount\":5}",
                "{\"t\":\"2024-01-01\",\"amount\":7}",
                "{\"t\":\"2024-01-01\"}",
                "{");
        awaitTotal();
        createServerWait().untilAsserted(() -> {
            for (HttpEndpoint service : List.of(jobManager, taskManager, projector)) {
                assertThat(service.get("/healthz")).isEqualTo("ok\n");
            }
            assertThat(jobManager.getMetric("eventd_events_total{outcome=\"counted\""))
                    .isEqualTo(2);
            assertThat(jobManager.getMetric("eventd_events_total{outcome=\"filtered\""))
                    .isEqualTo(1);
            assertThat(jobManager.getMetric("eventd_events_total{outcome=\"dead_letter\""))
                    .isEqualTo(1);
            assertThat(jobManager.getMetric("eventd_input_lag_records")).isZero();
            assertThat(jobManager.getMetric("eventd_checkpoint_age_seconds")).isBetween(0.0, 60.0);
            assertThat(jobManager.getMetric("eventd_clock_delay_seconds")).isGreaterThan(86_400);
            assertThat(projector.getMetric("eventd_projector_lag_records")).isZero();
            assertThat(projector.getMetric("eventd_refills_total")).isZero();
        });
        eventd.runSuccessfully("audit", "p.yaml");

        services.redisAdministrator.flushall();
        awaitTotal();
        createServerWait().until(() -> projector.getMetric("eventd_refills_total") == 1);
        assertThat(services.redisAdministrator.aclLog())
                .noneMatch(aclLogEntry -> !"auth".equals(aclLogEntry.get("reason")));

        assertThat(flink.get("/")).contains("Apache Flink");
        assertThat(readWebUiPages(flink)).contains("example.password").doesNotContain(SECRETS);
        for (Command service : cluster) {
            service.process().destroy();
            assertThat(service.process().onExit().join().exitValue()).isZero();
            assertThat(service.readStderr().lines().filter(line -> line.contains(" DEBUG ")))
                    .isNotEmpty();
            assertThat(service.readStderr()).doesNotContainPattern(Installation.JVM_WARNING);
            assertThat(service.readStderr().lines().filter(SecuredClusterTest::containsSecret))
                    .isEmpty();
            assertThat(service.readStderr().lines().filter(line -> line.contains("AuthorizationException")))
                    .isEmpty();
        }
        try (Stream<Path> state = Files.walk(eventd.workingDirectory().resolve("eventd-data"))) {
            assertThat(state.filter(file -> file.endsWith("_metadata")))
                    .isNotEmpty()
                    .allSatisfy(file ->
                            assertThat(Files.readString(file, ISO_8859_1)).doesNotContain(SECRETS));
        }
    }

    @Test
    void reportsWrongKafkaPasswordInOneLine() throws IOException {
        eventd.writeFile("p.yaml", PIPELINE + services.formatConnectionSettings(WRONG_PASSWORD, REDIS_PASSWORD));
        assertLoginRejected("Kafka", startCommand("aggregator p.yaml"));
    }

    @Test
    void reportsWrongRedisPasswordInOneLine() throws IOException {
        eventd.writeFile("p.yaml", PIPELINE + services.formatConnectionSettings(KAFKA_PASSWORD, WRONG_PASSWORD));
        assertLoginRejected("Redis", startCommand("projector p.yaml"));
    }

    @Test
    void initSamplesAvroTopicWithRegistryAndSasl() throws IOException {
        sendRefunds("shop-refunds");
        eventd.writeFile("client.properties", services.formatClientProperties());
        try (SchemaRegistryStub registry = new SchemaRegistryStub()) {
            Command init = startCommand(
                            "init --bootstrap %s --command-config client.properties --registry %s shop-refunds"
                                    .formatted(services.getSecuredKafkaAddress(), registry.getUrl()))
                    .awaitExitCode(0);
            assertThat(init.readStdout())
                    .contains(
                            "format: avro",
                            registry.getUrl(),
                            "field: refundedAt",
                            "sum(amount)",
                            "${KAFKA_SASL_JAAS_CONFIG}")
                    .doesNotContain(SECRETS);
            assertThat(init.readStderr()).contains("Set KAFKA_SASL_JAAS_CONFIG").doesNotContain(SECRETS);

            eventd.writeFile("p.yaml", init.readStdout());
            Properties properties = new Properties();
            properties.load(new StringReader(services.formatClientProperties()));
            eventd.environment.put("KAFKA_SASL_JAAS_CONFIG", properties.getProperty("sasl.jaas.config"));
            // On a busy machine the broker can miss the short timeout.
            createServerWait()
                    .untilAsserted(() -> assertThat(eventd.runSuccessfully("check", "p.yaml"))
                            .contains("shop-refunds: 50 events, of which 0 would"));
        }
    }

    /** Sends 50 records with the schema that has the id 2 in {@link SchemaRegistryStub}. */
    private static void sendRefunds(String topic) throws IOException {
        Map<String, Object> settings = Map.of("bootstrap.servers", services.plainKafka());
        try (Admin admin = Admin.create(settings);
                var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            KafkaFutures.await(admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1)))
                    .all());
            for (int index = 0; index < 50; index++) {
                ByteArrayOutputStream value = new ByteArrayOutputStream();
                value.writeBytes(new byte[] {0, 0, 0, 0, 2});
                BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(value, null);
                encoder.writeString("r-" + index);
                encoder.writeLong(1_704_103_200_000L + index * 1000L);
                encoder.writeString("customer-" + index % 3);
                encoder.writeBytes(new byte[] {1, (byte) (index * index)});
                KafkaFutures.await(producer.send(new ProducerRecord<>(topic, value.toByteArray())));
            }
        }
    }

    private static void assertLoginRejected(String server, Command command) throws IOException {
        assertThat(command.awaitExitCode(1)
                        .readStderr()
                        .lines()
                        .filter(line -> !line.matches(".*(has started|Waiting for it)\\.")))
                .singleElement()
                .asString()
                .startsWith(server + " at ")
                .contains("rejected the credentials", "password in")
                .doesNotContain(SECRETS);
    }

    private Command startCommand(String line) throws IOException {
        return eventd.start(line.split(" ", -1));
    }

    private static boolean containsSecret(String line) {
        return Stream.of(SECRETS).anyMatch(line::contains);
    }

    private static void awaitTotal() {
        createServerWait().until(() -> "{\"total\":12}".equals(services.redisAdministrator.get(TOTAL_KEY)));
    }

    private static void sendEvents(String... events) {
        Map<String, Object> settings = Map.of("bootstrap.servers", services.plainKafka());
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            assertThat(Stream.of(events)
                            .map(event -> producer.send(new ProducerRecord<>("orders", event)))
                            .toList())
                    .allSatisfy(sent -> assertThat(sent).succeedsWithin(Installation.TIMEOUT));
        }
    }

    /** Returns all the web UI's pages about settings, plans and failures. */
    private static String readWebUiPages(HttpEndpoint flink) throws IOException {
        StringBuilder pages = new StringBuilder(flink.get("/jobmanager/config") + flink.get("/jobmanager/environment"));
        String job = "/jobs/" + flink.getJson("/jobs").at("/jobs/0/id").asString();
        for (String page : List.of(
                "", "/config", "/plan", "/exceptions", "/checkpoints", "/checkpoints/config", "/jobmanager/config")) {
            pages.append(flink.get(job + page));
        }
        for (JsonNode taskManager : flink.getJson("/taskmanagers").path("taskmanagers")) {
            pages.append(flink.get("/taskmanagers/" + taskManager.path("id").asString()));
        }
        return pages.toString();
    }
}
