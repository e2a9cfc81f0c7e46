package io.eventd.cli;

import static io.eventd.testing.Waits.waitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.embedded.ChildProcess;
import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.Ports;
import io.eventd.embedded.RedisServer;
import io.eventd.embedded.ServiceProfile;
import io.eventd.kafka.KafkaFutures;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclBindingFilter;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * Kafka with TLS, SCRAM and the authorizer, and Redis with mutual TLS. The user {@code eventd} has in each exactly the
 * permissions that the manual lists, which are read from it. Each keeps a plain port for the administrator.
 */
final class SecuredServices implements AutoCloseable {
    static final String KAFKA_PASSWORD = "kafka-Zq81xv";
    static final String REDIS_PASSWORD = "redis-Hw47pk";

    private static final Path MANUAL = Path.of("../docs/security.md");
    private static final Pattern ACL_ROW =
            Pattern.compile("(?m)^\\| (\\w+) \\| `(.+?)` \\| (literal|prefixed) \\| (.+?) \\|");

    private final Path certificate;
    private final Path key;
    private final int kafkaPort = Ports.allocateFreePort();
    private final int redisPort = Ports.allocateFreePort();
    private final String plainKafka = Ports.LOOPBACK + ":" + Ports.allocateFreePort();
    private final KafkaBroker kafka;
    private final RedisServer redis;
    private final RedisClient redisClient;
    final RedisCommands<String, String> redisAdministrator;

    SecuredServices(Path directory) throws IOException {
        certificate = directory.resolve("certificate.pem");
        key = directory.resolve("key.pem");
        createCertificate(directory);
        String manual = Files.readString(MANUAL);

        List<String> options = new ArrayList<>(List.of("--requirepass", "administrator", "--tls-port", "" + redisPort));
        options.addAll(List.of("--tls-cert-file", "" + certificate, "--tls-key-file", "" + key));
        options.addAll(List.of("--tls-ca-cert-file", "" + certificate, "--user"));
        String rules = manual.split("ACL SETUSER ", 2)[1].lines().findFirst().orElseThrow();
        options.addAll(List.of(rules.replace("PASSWORD", REDIS_PASSWORD).split(" ", -1)));
        redis = RedisServer.start(directory.resolve("redis"), ServiceProfile.TEMPORARY, options.toArray(String[]::new));
        redisClient = RedisClient.create(redis.getUri().replace("//", "//:administrator@"));
        redisAdministrator = redisClient.connect().sync();

        kafka = KafkaBroker.start(directory.resolve("kafka"), ServiceProfile.TEMPORARY, createBrokerSettings());
        createUserTopicAndAcls(parseDocumentedAcls(manual));
    }

    /** The {@code kafka} and {@code redis} sections of a pipeline file. */
    String formatConnectionSettings(String kafkaPassword, String redisPassword) {
        return """
                kafka:
                  bootstrap: 127.0.0.1:%d
                  properties:
                    security.protocol: SASL_SSL
                    sasl.mechanism: SCRAM-SHA-512
                    sasl.jaas.config: org.apache.kafka.common.security.scram.ScramLoginModule required username="eventd" password="%s";
                    ssl.truststore.type: PEM
                    ssl.truststore.location: %s
                redis:
                  uri: rediss://eventd:%s@127.0.0.1:%d?cacert=%3$s&cert=%3$s&key=%s
                """.formatted(kafkaPort, kafkaPassword, certificate, redisPassword, redisPort, key);
    }

    /** Returns the settings of {@link #formatConnectionSettings} for Kafka, as a properties file of its command-line tools. */
    String formatClientProperties() {
        return """
                security.protocol=SASL_SSL
                sasl.mechanism=SCRAM-SHA-512
                sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required username="eventd" password="%s";
                ssl.truststore.type=PEM
                ssl.truststore.location=%s
                """.formatted(KAFKA_PASSWORD, certificate);
    }

    String getSecuredKafkaAddress() {
        return Ports.LOOPBACK + ":" + kafkaPort;
    }

    private void createCertificate(Path directory) {
        String command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
        List<String> arguments = new ArrayList<>(List.of(command.split(" ", -1)));
        arguments.addAll(List.of("-keyout", key.toString(), "-out", certificate.toString()));
        ChildProcess openssl = ChildProcess.start(arguments, directory.resolve("openssl.log"));
        assertThat(openssl.onExit().join()).as(openssl.readLogTail()).isZero();
    }

    private Map<String, String> createBrokerSettings() throws IOException {
        String controller = Ports.LOOPBACK + ":" + Ports.allocateFreePort();
        String listeners = "PLAINTEXT://" + plainKafka + ",SASL_SSL://" + Ports.LOOPBACK + ":" + kafkaPort;
        Map<String, String> settings = new HashMap<>();
        settings.put("controller.quorum.voters", "1@" + controller);
        settings.put("listeners", listeners + ",CONTROLLER://" + controller);
        settings.put("advertised.listeners", listeners);
        settings.put("listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL");
        settings.put("sasl.enabled.mechanisms", "SCRAM-SHA-512");
        settings.put(
                "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config",
                "org.apache.kafka.common.security.scram.ScramLoginModule required;");
        settings.put("ssl.keystore.type", "PEM");
        settings.put("ssl.keystore.key", Files.readString(key));
        settings.put("ssl.keystore.certificate.chain", Files.readString(certificate));
        settings.put("authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
        settings.put("super.users", "User:ANONYMOUS");
        return settings;
    }

    private static List<AclBinding> parseDocumentedAcls(String manual) {
        return ACL_ROW.matcher(manual)
                .results()
                .flatMap(row -> Stream.of(row.group(4).split(", ", -1))
                        .map(operation -> new AclBinding(
                                new ResourcePattern(
                                        ResourceType.fromString(toConstantName(row.group(1))),
                                        row.group(2),
                                        PatternType.fromString(toConstantName(row.group(3)))),
                                new AccessControlEntry(
                                        "User:eventd",
                                        "*",
                                        AclOperation.fromString(toConstantName(operation)),
                                        AclPermissionType.ALLOW))))
                .toList();
    }

    private static String toConstantName(String name) {
        return name.replaceAll("(?<=.)([A-Z])", "_$1").toUpperCase(Locale.ROOT);
    }

    private void createUserTopicAndAcls(List<AclBinding> acls) {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", plainKafka))) {
            var credential = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096);
            KafkaFutures.await(admin.alterUserScramCredentials(
                            List.of(new UserScramCredentialUpsertion("eventd", credential, KAFKA_PASSWORD)))
                    .all());
            KafkaFutures.await(admin.createTopics(List.of(new NewTopic("orders", 1, (short) 1)))
                    .all());
            KafkaFutures.await(admin.createAcls(acls).all());
            waitUntil(() ->
                    KafkaFutures.await(admin.describeAcls(AclBindingFilter.ANY).values())
                                    .size()
                            == acls.size());
        }
    }

    /** The address of the plaintext listener, which needs no authentication. */
    String plainKafka() {
        return plainKafka;
    }

    @Override
    public void close() {
        redisClient.close();
        redis.close();
        kafka.close();
    }
}
