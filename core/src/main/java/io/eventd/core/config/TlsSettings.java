package io.eventd.core.config;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** The certificates for an HTTPS server. The stores are absolute paths. Without a {@code truststore}, the JVM's default applies. */
public record TlsSettings(
        @Nullable String truststore,
        @Nullable String truststorePassword,
        @Nullable String keystore,
        @Nullable String keystorePassword)
        implements Serializable {
    public static final TlsSettings DEFAULT = new TlsSettings(null, null, null, null);

    /** Omits the passwords. */
    @Override
    public String toString() {
        return "TLS settings";
    }
}
