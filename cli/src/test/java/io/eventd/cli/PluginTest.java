package io.eventd.cli;

import static io.eventd.cli.HttpEndpoint.createServerWait;
import static io.eventd.cli.SecuredServices.KAFKA_PASSWORD;
import static io.eventd.cli.SecuredServices.REDIS_PASSWORD;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.embedded.Ports;
import io.eventd.testing.PluginJars;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Functions, a model and Kafka's login classes from plugins, with a TaskManager that has none of their files. */
@Tag("slow")
class PluginTest extends ProcessTest {
    private static final String PIPELINE = """
            name: shop
            flink: {parallelism.default: 1}
            models: {risk: risk.onnx}
            source: {topics: [orders], time: {field: t}}
            metrics:
              taxed: {values: {total: sum(add_tax(amount))}}
              scored: {values: {score: "round(predict('risk', 3, sum(amount), 2), 2)"}}
            """;
    private static final String LOGIN_PROPERTIES = """
            sasl.jaas.config: VaultLoginModule required;
                sasl.login.callback.handler.class: LoginHandler
                sasl.client.callback.handler.class: ClientHandler""";

    /** Protobuf's field 6 is the model's documentation, so appending it changes only the digest. */
    private static final byte[] DOCUMENTATION_FIELD = {6 << 3 | 2, 1, 'x'};

    @Test
    void jobCarriesItsPluginsAndModelsAcrossAnUpgrade(@TempDir Path directory) throws IOException {
        Path plugins = directory.resolve("plugins");
        writeLoginJars(plugins);
        writeTaxFunction(plugins, 1, "1.1");
        Path model = Files.copy(
                Installation.EXAMPLES.resolve("fraud-score/risk.onnx"),
                eventd.workingDirectory().resolve("risk.onnx"));
        try (SecuredServices services = new SecuredServices(directory)) {
            eventd.writeFile(
                    "p.yaml",
                    PIPELINE
                            + services.formatConnectionSettings(KAFKA_PASSWORD, REDIS_PASSWORD)
                                    .replaceFirst("sasl.jaas.config: .*", LOGIN_PROPERTIES));
            String rpcPort = Integer.toString(Ports.allocateFreePort());
            eventd.start("taskmanager", "--jobmanager", "127.0.0.1:" + rpcPort);
            eventd.environment.put("EVENTD_PLUGINS", plugins.toString());
            eventd.start(
                    "jobmanager", "p.yaml", "--port", HttpEndpoint.onFreePort().toString(), "--rpc-port", rpcPort);
            eventd.start("projector", "p.yaml");
            sendAmounts(services, 400, -1, 1);
            awaitPayload(services, "taxed", "{\"total\":441.1}");
            awaitPayload(services, "scored", "{\"score\":0.57}");

            writeTaxFunction(plugins, 2, "1.2");
            Files.write(model, DOCUMENTATION_FIELD, APPEND);
            assertThat(eventd.runSuccessfully("upgrade", "p.yaml"))
                    .contains("taxed: changed", "scored: changed", "plugins: ");
            awaitPayload(services, "taxed", "{\"total\":481.2}");

            assertThat(eventd.runSuccessfully("dead-letters", "p.yaml"))
                    .contains("bad-value: 1 event", "add_tax threw java.lang.ArithmeticException: negative");
            eventd.runSuccessfully("audit", "p.yaml");
        }
    }

    private static void writeTaxFunction(Path plugins, int version, String factor) throws IOException {
        PluginJars.writeFunctionJar(plugins.resolve("tax.jar"), "add_tax", version, """
                if (arguments.getNumber(0).signum() < 0) throw new ArithmeticException("negative");
                return arguments.getNumber(0).multiply(new java.math.BigDecimal("%s"));""".formatted(factor));
    }

    private static void writeLoginJars(Path plugins) throws IOException {
        String security = "org.apache.kafka.common.security";
        PluginJars.writeClassJar(
                plugins.resolve("module.jar"), "VaultLoginModule", """
                import java.util.Map;
                public class VaultLoginModule extends %s.scram.ScramLoginModule {
                    public void initialize(javax.security.auth.Subject subject,
                            javax.security.auth.callback.CallbackHandler handler, Map<String, ?> state, Map<String, ?> options) {
                        super.initialize(subject, handler, state, Map.of("username", "eventd", "password", "%s"));
                    }
                }""".formatted(security, KAFKA_PASSWORD));
        for (var handler : Map.of(
                        "LoginHandler", "AbstractLogin.DefaultLoginCallbackHandler",
                        "ClientHandler", "SaslClientCallbackHandler")
                .entrySet()) {
            PluginJars.writeClassJar(
                    plugins.resolve(handler.getKey() + ".jar"),
                    handler.getKey(),
                    "public class %s extends %s.authenticator.%s {}"
                            .formatted(handler.getKey(), security, handler.getValue()));
        }
    }

    private static void sendAmounts(SecuredServices services, int... amounts) {
        Map<String, Object> settings = Map.of("bootstrap.servers", services.plainKafka());
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            for (int amount : amounts) {
                assertThat(producer.send(
                                new ProducerRecord<>("orders", "{\"t\":\"2024-01-01\",\"amount\":" + amount + "}")))
                        .succeedsWithin(Installation.TIMEOUT);
            }
        }
    }

    private static void awaitPayload(SecuredServices services, String metric, String expected) {
        createServerWait()
                .untilAsserted(
                        () -> assertThat(services.redisAdministrator.get("shop:metrics:" + metric + ":total:global"))
                                .isEqualTo(expected));
    }
}
