package io.eventd.embedded;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Redis or Valkey on loopback. It starts from the snapshot {@code dump.rdb} in its directory, if there is one. */
public final class RedisServer extends LocalService {
    private static final String PONG = "+PONG";

    /** The start of {@code -NOAUTH}, with which a ready server that requires a password replies. */
    private static final String NOAUTH_PREFIX = "-NOAU";

    private final Path executable;
    private final List<String> options;

    private RedisServer(Path executable, Path directory, ServiceProfile profile, List<String> options) {
        super("Redis server", directory, profile);
        this.executable = executable;
        this.options = options;
    }

    public static RedisServer start(Path directory) {
        return start(directory, ServiceProfile.PERSISTENT);
    }

    /** Starts a server with {@code options} appended to the default command line, and waits until it is ready. */
    public static RedisServer start(Path directory, ServiceProfile profile, String... options) {
        RedisServer server =
                new RedisServer(RedisBinaryResolver.resolveExecutable(), directory, profile, List.of(options));
        server.launchOrReleaseDirectory();
        return server;
    }

    /** Returns the URI of the server that any process is running in {@code directory}. */
    public static Optional<String> findRunningUri(Path directory) {
        return ServiceDirectory.findPortInUse(directory).map(RedisServer::formatUri);
    }

    public Path getExecutable() {
        return executable;
    }

    public String getUri() {
        return formatUri(getPort());
    }

    private static String formatUri(int port) {
        return "redis://" + Ports.LOOPBACK + ":" + port;
    }

    @Override
    List<String> prepareLaunch(Path directory, ServiceProfile profile) {
        List<String> command = new ArrayList<>(List.of(executable.toString(), "--bind", Ports.LOOPBACK));
        command.addAll(List.of("--port", Integer.toString(getPort()), "--dir", directory.toString()));
        // A snapshot only shortens the rebuild from Kafka, so a failed snapshot must not block writes.
        command.addAll(List.of("--save", profile == ServiceProfile.PERSISTENT ? "900 1" : ""));
        command.addAll(List.of("--stop-writes-on-bgsave-error", "no"));
        // Freeing the index of a large window would otherwise block every client.
        command.addAll(List.of("--lazyfree-lazy-expire", "yes"));
        command.addAll(options);
        return command;
    }

    @Override
    boolean isReady(Path directory) {
        try (Socket socket = new Socket()) {
            socket.connect(Ports.toLoopbackAddress(getPort()));
            socket.setSoTimeout(1000);
            socket.getOutputStream().write("PING\r\n".getBytes(US_ASCII));
            String reply = new String(socket.getInputStream().readNBytes(PONG.length()), US_ASCII);
            return reply.equals(PONG) || reply.equals(NOAUTH_PREFIX);
        } catch (IOException _) {
            return false;
        }
    }
}
