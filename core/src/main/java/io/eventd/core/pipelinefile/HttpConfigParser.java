package io.eventd.core.pipelinefile;

import io.eventd.core.config.HttpSettings;
import io.eventd.core.config.TlsSettings;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses the URL, the credentials and the certificates of an HTTP server. No message quotes a value. */
final class HttpConfigParser {
    static final List<String> TLS_SETTINGS =
            List.of("truststore", "truststore-password", "keystore", "keystore-password");

    /** The HTTP client or the target sets these. */
    private static final Pattern RESERVED_HEADER =
            Pattern.compile("(?i)connection|content-length|expect|host|idempotency-key|transfer-encoding|upgrade");

    record Credentials(
            @Nullable String username,
            @Nullable String password,
            @Nullable String token) {}

    private HttpConfigParser() {}

    /** Parses the settings of a target. Credentials in its URL become basic authentication. */
    static HttpSettings parseSettings(ConfigNode server, URI url) {
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        Credentials credentials = parseCredentials(server);
        headers.putAll(
                HttpSettings.createAuthorization(credentials.username(), credentials.password(), credentials.token()));
        String address = url.toASCIIString().replaceFirst("#.*", "");
        if (url.getRawUserInfo() != null) {
            String[] userInfo = url.getUserInfo().split(":", 2);
            HttpSettings.createAuthorization(userInfo[0], userInfo.length == 2 ? userInfo[1] : null, null)
                    .forEach((name, value) -> addHeader(server.get("url"), name, value, headers));
            address = address.replaceFirst("//[^/@]*@", "//");
        }
        ConfigNode apiKey = server.get("api-key");
        apiKey.getText().ifPresent(key -> addHeader(apiKey, HttpSettings.AUTHORIZATION, "ApiKey " + key, headers));
        server.get("headers")
                .getEntries()
                .forEach((name, node) -> node.getText().ifPresent(value -> addHeader(node, name, value, headers)));
        return new HttpSettings(address, Map.copyOf(headers), parseTls(server.get("tls")));
    }

    private static void addHeader(ConfigNode node, String name, String value, Map<String, String> headers) {
        if (!name.matches("[\\w!#$%&'*+.^`|~-]+")) {
            node.reportError("is not a valid header name");
        } else if (RESERVED_HEADER.matcher(name).matches()) {
            node.reportError("is a header that eventd sets");
        } else if (!value.matches("[\\p{Print}\t]+")) {
            node.reportError("expected ASCII text on one line");
        } else if (headers.putIfAbsent(name, value) != null) {
            node.reportError("sets the header " + name + ", which another setting already sets");
        }
    }

    static Credentials parseCredentials(ConfigNode server) {
        String username = server.get("username").getText().orElse(null);
        String password = readPassword(server.get("password"));
        String token = server.get("token").getText().orElse(null);
        if (token != null && username != null) {
            server.get("token").reportError("cannot be combined with username");
        } else if (token != null && !token.matches("\\p{Graph}+")) {
            server.get("token").reportError("expected ASCII text without spaces, and without the word Bearer");
        }
        if (password != null && username == null) {
            server.get("password").reportError("requires username");
        }
        return new Credentials(username, password, token);
    }

    static URI parseUrl(String text) {
        try {
            URI url = new URI(text);
            if (text.matches("(?i)https?://.+") && url.getHost() != null && url.getPort() <= 65_535) {
                return url;
            }
        } catch (URISyntaxException quotesTheUrl) {
            throw createUrlError();
        }
        throw createUrlError();
    }

    /** Parses a URL to which the paths of an API are appended. */
    static URI parseBaseUrl(String text) {
        URI url = parseUrl(text.replaceFirst("/+$", ""));
        if (url.getRawQuery() != null || url.getRawFragment() != null) {
            throw new IllegalArgumentException("expected one http:// or https:// URL, with no query");
        }
        return url;
    }

    private static IllegalArgumentException createUrlError() {
        return new IllegalArgumentException("expected one http:// or https:// URL, with no _ in its host name");
    }

    static TlsSettings parseTls(ConfigNode tls) {
        tls.rejectUnknownKeys(TLS_SETTINGS);
        for (String store : List.of("truststore", "keystore")) {
            if (!tls.get(store).isPresent()) {
                tls.get(store + "-password").rejectIfPresent("requires " + store);
            }
        }
        return new TlsSettings(
                tls.get("truststore").parsePathWith(Path::toString).orElse(null),
                readPassword(tls.get("truststore-password")),
                tls.get("keystore").parsePathWith(Path::toString).orElse(null),
                readPassword(tls.get("keystore-password")));
    }

    private static @Nullable String readPassword(ConfigNode node) {
        return node.getRawText().filter(text -> !text.isEmpty()).orElse(null);
    }
}
