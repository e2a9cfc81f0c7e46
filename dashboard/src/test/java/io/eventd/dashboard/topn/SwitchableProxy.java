package io.eventd.dashboard.topn;

import io.eventd.embedded.Ports;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;

/** A loopback TCP proxy whose target can change. Like a virtual IP address, it resets no existing connection. */
final class SwitchableProxy implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket();
    private volatile int targetPort;

    SwitchableProxy(int targetPort) throws IOException {
        this.targetPort = targetPort;
        listener.bind(Ports.toLoopbackAddress(0));
        Thread.startVirtualThread(this::acceptConnections);
    }

    int getPort() {
        return listener.getLocalPort();
    }

    void switchTarget(int port) {
        targetPort = port;
    }

    private void acceptConnections() {
        try {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket();
                server.connect(Ports.toLoopbackAddress(targetPort));
                Thread.startVirtualThread(() -> forwardBytes(client, server));
                Thread.startVirtualThread(() -> forwardBytes(server, client));
            }
        } catch (IOException _) {
            // The listener was closed.
        }
    }

    private static void forwardBytes(Socket source, Socket destination) {
        try (source;
                destination) {
            source.getInputStream().transferTo(destination.getOutputStream());
        } catch (IOException _) {
            // Closing both sockets notifies both peers.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
