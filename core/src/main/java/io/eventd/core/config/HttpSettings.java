package io.eventd.core.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How to reach an HTTP server. Any part may be a secret, even the host name.
 *
 * @param url without user information
 * @param headers sent with every request, {@code Authorization} included
 */
public record HttpSettings(String url, Map<String, String> headers, TlsSettings tls) implements Serializable {
    public static final String AUTHORIZATION = "Authorization";

    /** Returns the {@code Authorization} header for a bearer token or else for basic authentication, or no header. */
    public static Map<String, String> createAuthorization(
            @Nullable String username, @Nullable String password, @Nullable String token) {
        if (token != null) {
            return Map.of(AUTHORIZATION, "Bearer " + token);
        }
        if (username == null) {
            return Map.of();
        }
        byte[] credentials = (username + ":" + Objects.requireNonNullElse(password, "")).getBytes(UTF_8);
        return Map.of(AUTHORIZATION, "Basic " + Base64.getEncoder().encodeToString(credentials));
    }

    /** Omits the settings, which may contain secrets. */
    @Override
    public String toString() {
        return "HTTP settings";
    }
}
