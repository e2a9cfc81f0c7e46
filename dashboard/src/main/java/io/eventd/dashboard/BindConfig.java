package io.eventd.dashboard;

import io.eventd.core.FatalException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import org.jspecify.annotations.Nullable;

/**
 * The address and access token of a dashboard. A token is required unless {@code host} is a loopback address.
 *
 * @param port 0 selects a free port
 */
public record BindConfig(String host, int port, @Nullable String token) {
    public BindConfig {
        if (token == null && !isLoopback(host)) {
            throw new FatalException(
                    "The dashboard host " + host + " is not a loopback address, so it requires a token."
                            + " Set EVENTD_TOKEN, for example to the output of `openssl rand -hex 16`.");
        }
    }

    @SuppressWarnings("AddressSelection") // The server binds to the same address.
    private static boolean isLoopback(String host) {
        try {
            return InetAddress.getByName(host).isLoopbackAddress();
        } catch (UnknownHostException e) {
            throw new FatalException("Cannot resolve the host " + host + ". Specify an address of this machine.", e);
        }
    }

    public BindConfig withPort(int otherPort) {
        return new BindConfig(host, otherPort, token);
    }

    /** Returns the URL, without the token. */
    @Override
    public String toString() {
        return "http://" + (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + port + "/";
    }
}
