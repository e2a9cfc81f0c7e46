package io.eventd.chaos.storage;

import io.eventd.embedded.ChildProcess;
import io.eventd.embedded.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.shaded.zookeeper3.org.apache.zookeeper.server.ZooKeeperServerMain;

/** The ZooKeeper that Flink bundles, on loopback. It has the usual tick time, which determines when sessions expire. */
public final class ZooKeeperServer implements AutoCloseable {
    private final int port = Ports.allocateFreePort();
    private final ChildProcess process;

    public ZooKeeperServer(Path directory) throws IOException {
        Path config = Files.writeString(
                Files.createDirectories(directory).resolve("zoo.cfg"), """
                tickTime=2000
                dataDir=%s
                clientPortAddress=%s
                clientPort=%d
                admin.enableServer=false
                """.formatted(directory, Ports.LOOPBACK, port));
        process = ChildProcess.startJava(
                ZooKeeperServerMain.class.getName(),
                List.of("-Xmx128m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"),
                List.of(config.toString()),
                directory.resolve("server.log"));
    }

    public Map<String, String> getFlinkOptions() {
        return Map.of(
                "high-availability.type",
                "zookeeper",
                "high-availability.zookeeper.quorum",
                Ports.LOOPBACK + ":" + port);
    }

    @Override
    public void close() {
        process.kill();
    }
}
