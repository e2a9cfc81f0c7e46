package io.eventd.chaos.cluster;

import io.eventd.embedded.Ports;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** A loopback proxy in front of Kafka or Redis that can simulate a network partition. */
public final class TcpProxy implements AutoCloseable {
    private static final int BUFFER_BYTES = 64 << 10;

    private final ServerSocket listener;
    private final int targetPort;
    private final boolean kafkaProtocol;
    private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
    private final AtomicInteger rejectedConnectionCount = new AtomicInteger();
    private volatile boolean partitioned;
    private volatile @Nullable KafkaRequestInterceptor interceptor;

    private interface IoTask {
        void run() throws IOException;
    }

    private TcpProxy(int targetPort, boolean kafkaProtocol) {
        this.targetPort = targetPort;
        this.kafkaProtocol = kafkaProtocol;
        try {
            listener = new ServerSocket();
            listener.bind(Ports.toLoopbackAddress(Ports.allocateFreePort()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        startThread(this::acceptConnections, this);
    }

    static TcpProxy toKafka(int port) {
        return new TcpProxy(port, true);
    }

    static TcpProxy toRedis(int port) {
        return new TcpProxy(port, false);
    }

    String getAddress() {
        return Ports.LOOPBACK + ":" + listener.getLocalPort();
    }

    /** Closes all connections and returns their count. New ones are rejected until {@link #endPartition}. */
    public synchronized int startPartition() {
        partitioned = true;
        rejectedConnectionCount.set(0);
        List<Connection> open = List.copyOf(connections);
        open.forEach(Connection::close);
        return open.size();
    }

    /** Returns the number of connections that were rejected during the partition. */
    public int endPartition() {
        partitioned = false;
        return rejectedConnectionCount.get();
    }

    /** Passes all subsequent Kafka requests to {@code newInterceptor}, and returns it. */
    public KafkaRequestInterceptor installInterceptor(KafkaRequestInterceptor newInterceptor) {
        interceptor = newInterceptor;
        return newInterceptor;
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(listener);
        startPartition();
    }

    private void acceptConnections() throws IOException {
        while (true) {
            handleConnection(new Connection(listener.accept()));
        }
    }

    private synchronized void handleConnection(Connection connection) {
        if (partitioned) {
            rejectedConnectionCount.incrementAndGet();
            connection.close();
        } else {
            connections.add(connection);
            startThread(connection::forwardRequests, connection);
        }
    }

    private static void startThread(IoTask task, AutoCloseable owner) {
        Thread thread = new Thread(
                () -> {
                    try (owner) {
                        task.run();
                    } catch (Exception e) {
                        // Closing the owner notifies both peers.
                    }
                },
                "chaos-proxy");
        thread.setDaemon(true);
        thread.start();
    }

    private final class Connection implements AutoCloseable {
        private final Socket client;
        private final Socket server = new Socket();
        private volatile @Nullable KafkaRequestInterceptor responseInterceptor;

        Connection(Socket client) {
            this.client = client;
        }

        void forwardRequests() throws IOException {
            server.connect(Ports.toLoopbackAddress(targetPort));
            server.setTcpNoDelay(true);
            client.setTcpNoDelay(true);
            startThread(this::forwardResponses, this);
            if (kafkaProtocol) {
                forwardFrames(new DataInputStream(new BufferedInputStream(client.getInputStream())));
            } else {
                client.getInputStream().transferTo(server.getOutputStream());
            }
        }

        private void forwardFrames(DataInputStream in) throws IOException {
            while (true) {
                int size = in.readInt();
                ByteBuffer frame = ByteBuffer.allocate(Integer.BYTES + size).putInt(size);
                in.readFully(frame.array(), Integer.BYTES, size);
                KafkaRequestInterceptor current = interceptor;
                if (current != null && current.tryIntercept(frame)) {
                    if (current.blocksResponses()) {
                        responseInterceptor = current;
                    } else if (!current.awaitRelease()) {
                        return;
                    }
                }
                server.getOutputStream().write(frame.array());
            }
        }

        private void forwardResponses() throws IOException {
            InputStream in = server.getInputStream();
            byte[] buffer = new byte[BUFFER_BYTES];
            for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
                KafkaRequestInterceptor current = responseInterceptor;
                if (current != null && !current.awaitRelease()) {
                    return;
                }
                client.getOutputStream().write(buffer, 0, length);
            }
        }

        @Override
        public void close() {
            connections.remove(this);
            IOUtils.closeQuietly(client, server);
        }
    }
}
