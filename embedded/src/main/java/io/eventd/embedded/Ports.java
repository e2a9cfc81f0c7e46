package io.eventd.embedded;

import io.eventd.core.FatalException;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.SocketException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Finds free ports on loopback. */
public final class Ports {
    public static final String LOOPBACK = "127.0.0.1";

    // Below the ephemeral port range, where an outgoing connection could take the port during a restart. So is the
    // cluster bus port of Redis, which is 10,000 higher.
    private static final int MIN_PORT = 12_000;
    private static final int MAX_PORT = 22_000;
    private static final int MAX_ATTEMPTS = 1000;

    /** The garbage collector would close an unreferenced socket. */
    private static final Set<DatagramSocket> RESERVATIONS = ConcurrentHashMap.newKeySet();

    private Ports() {}

    /** Returns a TCP port that is free now and that this method has not returned in any running process. */
    public static int allocateFreePort() {
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(MIN_PORT, MAX_PORT);
            if (isFree(port) && tryReserve(port)) {
                return port;
            }
        }
        throw new FatalException(
                "Cannot listen on any port of " + LOOPBACK + " from " + MIN_PORT + " to " + MAX_PORT + ".");
    }

    @SuppressWarnings("AddressSelection") // A literal address resolves to exactly one address.
    public static InetSocketAddress toLoopbackAddress(int port) {
        return new InetSocketAddress(LOOPBACK, port);
    }

    /**
     * A server binds its port seconds after the allocation. The UDP port with the same number is therefore held as a
     * lock, which the kernel releases when this process exits.
     */
    static boolean tryReserve(int port) {
        try {
            RESERVATIONS.add(new DatagramSocket(toLoopbackAddress(port)));
            return true;
        } catch (SocketException _) {
            return false;
        }
    }

    static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(toLoopbackAddress(port));
            return true;
        } catch (IOException _) {
            return false;
        }
    }
}
