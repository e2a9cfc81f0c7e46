package io.eventd.core;

import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The host in an HTTP request's Host header. A server without authentication checks it to prevent DNS rebinding: a web
 * page can resolve its own name to the server's address, but cannot change the header.
 *
 * @param host in lower case and without the port; empty if the request has no Host header
 */
public record HostHeader(String host) {
    private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[::1]");
    private static final Pattern IP_ADDRESS = Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|\\[[0-9a-f:.]+]");

    public static HostHeader parse(@Nullable String value) {
        return new HostHeader(
                value == null ? "" : value.toLowerCase(Locale.ROOT).replaceFirst(":\\d+$", ""));
    }

    public boolean isLoopback() {
        return LOOPBACK.matcher(host).matches();
    }

    public boolean isIpAddress() {
        return IP_ADDRESS.matcher(host).matches();
    }
}
