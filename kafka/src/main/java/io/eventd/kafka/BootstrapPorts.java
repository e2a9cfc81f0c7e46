package io.eventd.kafka;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/** Distinguishes a stopped broker from a slow one. Kafka's clients report both as a timeout. */
final class BootstrapPorts {
    private static final int CONNECT_TIMEOUT_MILLIS = 2000;

    private BootstrapPorts() {}

    /** Returns true if each address in the comma-separated list is unknown or unreachable, or refuses connections. */
    static boolean areAllClosed(String bootstrapServers) {
        return Stream.of(bootstrapServers.split(","))
                .map(String::strip)
                .filter(server -> !server.isEmpty())
                .allMatch(BootstrapPorts::isClosed);
    }

    private static boolean isClosed(String server) {
        try {
            return Stream.of(InetAddress.getAllByName(Utils.getHost(server)))
                    .allMatch(address -> isClosed(new InetSocketAddress(address, Utils.getPort(server))));
        } catch (UnknownHostException unknown) {
            return true;
        }
    }

    private static boolean isClosed(InetSocketAddress address) {
        try (Socket socket = new Socket()) {
            socket.connect(address, CONNECT_TIMEOUT_MILLIS);
            return false;
        } catch (SocketTimeoutException possiblyOverloaded) {
            return false;
        } catch (IOException refused) {
            return true;
        }
    }
}
