package io.eventd.bench.endtoend;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** Clients of the dashboard's server-sent event stream. One in ten never reads. */
final class SseClients implements AutoCloseable {
    private final List<Socket> sockets = new ArrayList<>();

    SseClients(int port, int count) throws IOException {
        while (sockets.size() < count) {
            Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
            sockets.add(socket);
            socket.getOutputStream().write("GET /api/stream HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(US_ASCII));
        }
    }

    /** Reads the available bytes, and returns the number of clients that received any. */
    int drainAndCountServed() throws IOException {
        int served = 0;
        for (int i = 0; i < sockets.size(); i++) {
            InputStream in = sockets.get(i).getInputStream();
            if (i % 10 != 0 && in.readNBytes(in.available()).length > 0) {
                served++;
            }
        }
        return served;
    }

    @Override
    public void close() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }
}
