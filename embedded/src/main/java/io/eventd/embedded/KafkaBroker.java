package io.eventd.embedded;

import io.eventd.core.FatalException;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/** Apache Kafka, as one KRaft node on loopback. */
public final class KafkaBroker extends LocalService {
    private static final String READINESS_FILE = "ready";

    private final Map<String, String> overrides;

    private KafkaBroker(Path directory, ServiceProfile profile, Map<String, String> overrides) {
        super("Kafka broker", directory, profile);
        this.overrides = overrides;
    }

    public static KafkaBroker start(Path directory) {
        return start(directory, ServiceProfile.PERSISTENT);
    }

    public static KafkaBroker start(Path directory, ServiceProfile profile) {
        return start(directory, profile, Map.of());
    }

    /**
     * Starts a broker on the data in {@code directory}, with {@code overrides} applied to the default properties, and
     * waits until it is ready.
     */
    public static KafkaBroker start(Path directory, ServiceProfile profile, Map<String, String> overrides) {
        KafkaBroker broker = new KafkaBroker(directory, profile, overrides);
        broker.launchOrReleaseDirectory();
        return broker;
    }

    /** Starts a temporary broker in this JVM, where it runs until the JVM exits, and returns its address. */
    public static String startInProcess(Path directory) {
        // The interval is also the timeout of a heartbeat, which a JVM with little CPU time would never meet.
        KafkaBroker broker =
                new KafkaBroker(directory, ServiceProfile.TEMPORARY, Map.of("broker.heartbeat.interval.ms", "2000"));
        try {
            BrokerMain.startServer(broker.buildProperties(directory, ServiceProfile.TEMPORARY));
        } catch (Exception e) {
            throw new FatalException("The local Kafka broker did not start: " + e, e);
        }
        return broker.getBootstrapServers();
    }

    /** Returns the address of the broker that any process is running in {@code directory}. */
    public static Optional<String> findRunningAddress(Path directory) {
        return ServiceDirectory.findPortInUse(directory).map(KafkaBroker::formatAddress);
    }

    public String getBootstrapServers() {
        return formatAddress(getPort());
    }

    private static String formatAddress(int port) {
        return Ports.LOOPBACK + ":" + port;
    }

    @Override
    List<String> prepareLaunch(Path directory, ServiceProfile profile) throws IOException {
        Files.deleteIfExists(directory.resolve(READINESS_FILE));
        Path file = directory.resolve("server.properties");
        try (Writer writer = Files.newBufferedWriter(file)) {
            buildProperties(directory, profile).store(writer, "Overwritten at each start");
        }
        List<String> options = new ArrayList<>(ChildProcess.addAotCacheOptions(profile.getJvmOptions()));
        options.addAll(List.of(
                "-Xmx1g",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:-UsePerfData",
                "-Djava.net.preferIPv4Stack=true",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"));
        return ChildProcess.buildJavaCommand(
                BrokerMain.class.getName(),
                options,
                List.of(file.toString(), directory.resolve(READINESS_FILE).toString()));
    }

    @Override
    boolean isReady(Path directory) {
        return Files.exists(directory.resolve(READINESS_FILE));
    }

    private Properties buildProperties(Path directory, ServiceProfile profile) throws IOException {
        Properties properties = new Properties();
        try (var defaults = KafkaBroker.class.getResourceAsStream("broker.properties")) {
            properties.load(defaults);
        }
        String controller = formatAddress(Ports.allocateFreePort());
        properties.put("controller.quorum.voters", "1@" + controller);
        properties.put("listeners", "PLAINTEXT://" + getBootstrapServers() + ",CONTROLLER://" + controller);
        properties.put("advertised.listeners", "PLAINTEXT://" + getBootstrapServers());
        Path dataDirectory = directory.resolve("data");
        properties.put("log.dirs", dataDirectory.toString());
        // After an unclean shutdown the broker waits for its old session to expire, so the timeout must be short.
        // Otherwise a long timeout is safer on a busy machine.
        boolean uncleanShutdown =
                Files.exists(dataDirectory) && !Files.exists(dataDirectory.resolve(".kafka_cleanshutdown"));
        properties.put("broker.session.timeout.ms", uncleanShutdown ? "3000" : "30000");
        if (profile == ServiceProfile.PERSISTENT) {
            // Kafka relies on replicas instead of fsync. This broker has none, and checkpoints are fsynced, so a power
            // failure would otherwise leave a checkpoint ahead of the journal and the input.
            properties.put("log.flush.interval.messages", "1");
        }
        properties.putAll(overrides);
        return properties;
    }
}
