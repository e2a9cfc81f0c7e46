package io.eventd.embedded;

import java.io.OutputStream;
import java.io.PrintStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** The broker process: formats the storage if it is new, starts the server, and then creates a readiness file. */
final class BrokerMain {
    private BrokerMain() {}

    /** The arguments are the paths of the properties file and of the readiness file. */
    public static void main(String[] arguments) {
        try {
            Properties properties = new Properties();
            try (Reader reader = Files.newBufferedReader(Path.of(arguments[0]))) {
                properties.load(reader);
            }
            KafkaRaftServer server = startServer(properties);
            Runtime.getRuntime().addShutdownHook(new Thread(server::shutdown));
            Files.createFile(Path.of(arguments[1]));
            initializeCoordinators(properties.getProperty("advertised.listeners"));
            server.awaitShutdown();
        } catch (Exception e) {
            // The parent reports the end of the log, so the cause goes last. Halt, since Kafka's threads would keep
            // this JVM alive.
            System.err.println("The broker failed: " + e + (e.getCause() == null ? "" : ", from " + e.getCause()));
            Runtime.getRuntime().halt(1);
        }
    }

    static KafkaRaftServer startServer(Properties properties) throws Exception {
        formatStorage(properties.getProperty("log.dirs"));
        KafkaRaftServer server = new KafkaRaftServer(KafkaConfig.fromProps(properties, false), Time.SYSTEM);
        server.startup();
        return server;
    }

    private static void formatStorage(String directory) throws Exception {
        if (Files.exists(Path.of(directory, "meta.properties"))) {
            return;
        }
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
                .setNodeId(1)
                .setClusterId(Uuid.randomUuid().toString())
                .setDirectories(List.of(directory))
                .setMetadataLogDirectory(directory)
                .setControllerListenerName("CONTROLLER")
                .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                .run();
    }

    /**
     * The coordinators' topics are created on first use, which would otherwise delay the first transaction and consumer
     * group.
     */
    private static void initializeCoordinators(String address) throws InterruptedException {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", address, "retry.backoff.ms", "20"))) {
            var transactions = admin.fenceProducers(List.of("embedded-broker-start"));
            admin.listConsumerGroupOffsets("embedded-broker-start").all().get();
            transactions.all().get();
        } catch (ExecutionException e) {
            System.err.println("The coordinators will start on first use: " + e.getCause());
        }
    }
}
