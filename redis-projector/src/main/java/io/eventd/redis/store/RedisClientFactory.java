package io.eventd.redis.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.FatalException;
import io.eventd.core.config.RedisSettings;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.protocol.ProtocolVersion;
import java.io.File;
import java.net.URI;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Creates a client from {@code redis.uri}: a Lettuce URI with five additional options. They are {@code cacert}, {@code
 * cert} and {@code key} for TLS, named as in redis-cli, and {@code sentinelUsername} and {@code sentinelPassword}.
 */
public final class RedisClientFactory {
    static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(3);
    static final Duration COMMAND_TIMEOUT = Duration.ofSeconds(10);

    private RedisClientFactory() {}

    /** Automatic reconnection is disabled in the returned client. */
    public static RedisClient create(RedisSettings settings) {
        RedisURI uri = createUri(settings);
        SslOptions sslOptions = createSslOptions(uri, parseQueryOptions(URI.create(settings.uri())));
        RedisClient client = RedisClient.create(uri);
        client.setOptions(ClientOptions.builder()
                .autoReconnect(false)
                .protocolVersion(ProtocolVersion.RESP2)
                .socketOptions(SocketOptions.builder()
                        .connectTimeout(CONNECT_TIMEOUT)
                        .keepAlive(true)
                        .build())
                .sslOptions(sslOptions)
                .build());
        return client;
    }

    /** Returns the parsed URI with eventd's default timeouts and the credentials of the Sentinels. */
    static RedisURI createUri(RedisSettings settings) {
        RedisURI uri = parseUri(settings);
        Map<String, String> options = parseQueryOptions(URI.create(settings.uri()));
        if (uri.getTimeout().equals(RedisURI.DEFAULT_TIMEOUT_DURATION)) {
            uri.setTimeout(COMMAND_TIMEOUT);
            uri.getSentinels().forEach(sentinel -> sentinel.setTimeout(CONNECT_TIMEOUT));
        }
        String password = options.get("sentinelPassword");
        if (password != null) {
            String user = options.getOrDefault("sentinelUsername", "default");
            uri.getSentinels().forEach(sentinel -> sentinel.setAuthentication(user, password));
        }
        return uri;
    }

    static RedisURI parseUri(RedisSettings settings) {
        try {
            return RedisURI.create(settings.uri());
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new FatalException("redis.uri is not a Redis URI. Write it like redis://:password@host:6379/0 or"
                    + " redis-sentinel://host:26379#master, with special characters in the password percent-encoded.");
        }
    }

    private static Map<String, String> parseQueryOptions(URI uri) {
        Map<String, String> options = new HashMap<>();
        for (String option : Objects.toString(uri.getRawQuery(), "").split("&", -1)) {
            String[] nameAndValue = option.split("=", 2);
            if (nameAndValue.length == 2) {
                options.put(nameAndValue[0], URLDecoder.decode(nameAndValue[1].replace("+", "%2B"), UTF_8));
            }
        }
        return options;
    }

    private static SslOptions createSslOptions(RedisURI uri, Map<String, String> options) {
        Optional<File> caCertificate = findOptionFile(options, "cacert");
        Optional<File> certificate = findOptionFile(options, "cert");
        Optional<File> key = findOptionFile(options, "key");
        if (certificate.isPresent() != key.isPresent()) {
            throw new FatalException("redis.uri must specify both cert and key, or neither.");
        }
        if (!uri.isSsl() && (caCertificate.isPresent() || certificate.isPresent())) {
            throw new FatalException(
                    "redis.uri names a certificate but would not use TLS. Start it with rediss:// or rediss-sentinel://.");
        }
        SslOptions.Builder sslOptions = SslOptions.builder();
        caCertificate.ifPresent(sslOptions::trustManager);
        certificate.ifPresent(chain -> sslOptions.keyManager(chain, key.orElseThrow(), null));
        return sslOptions.build();
    }

    private static Optional<File> findOptionFile(Map<String, String> options, String name) {
        Optional<File> file = Optional.ofNullable(options.get(name)).map(File::new);
        if (file.isPresent() && !(file.get().isFile() && file.get().canRead())) {
            throw new FatalException(
                    "Cannot read the file " + file.get() + ", which redis.uri specifies as " + name + ".");
        }
        return file;
    }
}
