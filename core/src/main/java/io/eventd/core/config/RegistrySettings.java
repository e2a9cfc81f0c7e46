package io.eventd.core.config;

import java.io.Serializable;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The connection settings of a schema registry. They are never stored, and are no part of a fingerprint. */
public record RegistrySettings(
        String url,
        @Nullable String username,
        @Nullable String password,
        @Nullable String token,
        TlsSettings tls) implements Serializable {

    /** Stands for the settings in stored definitions. */
    public static final RegistrySettings OMITTED = new RegistrySettings("", null, null, null, TlsSettings.DEFAULT);

    /** Returns the text of every setting, secrets included, for a digest. */
    public Stream<String> streamValues() {
        return Stream.of(
                        url,
                        username,
                        password,
                        token,
                        tls.truststore(),
                        tls.truststorePassword(),
                        tls.keystore(),
                        tls.keystorePassword())
                .map(value -> Objects.toString(value, ""));
    }

    /** Omits the settings, which may contain secrets. */
    @Override
    public String toString() {
        return "registry settings";
    }
}
