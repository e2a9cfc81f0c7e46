package io.eventd.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.HostHeader;
import io.eventd.dashboard.query.HttpStatusException;
import io.eventd.dashboard.query.JsonMappers;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.Cookie;
import io.javalin.http.HandlerType;
import io.javalin.http.SameSite;
import java.net.URLDecoder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;

/** Requires the token or, if none is configured, a loopback name in the Host header. Also sets the security headers. */
final class AuthenticationFilter {
    private static final String BEARER = "Bearer ";
    private static final int COOKIE_MAX_AGE_SECONDS = 365 * 24 * 3600;
    private static final String SESSION_PATH = "/api/session";
    private static final Pattern TOKEN_PARAMETER = Pattern.compile("(?:^|&)token=([^&]*)");

    /** A digest has a fixed length, so comparing it leaks nothing about the token, and it is a valid cookie value. */
    private final @Nullable String tokenDigest;

    AuthenticationFilter(@Nullable String token) {
        tokenDigest = token == null ? null : computeDigest(token);
    }

    void addRoutes(JavalinConfig config) {
        config.routes.before(this::filterRequest);
        config.routes.get(
                SESSION_PATH, request -> HttpServer.sendJson(request, Map.of("tokenRequired", tokenDigest != null)));
        config.routes.post(SESSION_PATH, this::signIn);
        config.routes.delete(SESSION_PATH, request -> setCookie(request.status(204), "", 0));
    }

    private void filterRequest(Context request) {
        request.header("Content-Security-Policy", StaticResources.CONTENT_SECURITY_POLICY)
                .header("X-Content-Type-Options", "nosniff")
                .header("Referrer-Policy", "no-referrer")
                .header("Cross-Origin-Resource-Policy", "same-origin")
                .header("Cache-Control", "no-store");
        if (tokenDigest == null) {
            if (!HostHeader.parse(request.header("Host")).isLoopback()) {
                throw new HttpStatusException(
                        403, "The Host header must be localhost or 127.0.0.1. Other names require EVENTD_TOKEN.");
            }
        } else if (isPublic(request)) {
            signInFromLink(request);
        } else {
            requireToken(request);
        }
    }

    private static boolean isPublic(Context request) {
        return request.path().equals("/healthz")
                || StaticResources.isPublic(request.path())
                || (request.path().equals(SESSION_PATH) && request.method().equals(HandlerType.POST));
    }

    /** The redirect removes the token from the address bar. After a wrong token, the page shows its sign-in form. */
    private void signInFromLink(Context request) {
        Matcher parameter = TOKEN_PARAMETER.matcher(Objects.toString(request.queryString(), ""));
        if (request.path().equals("/") && parameter.find()) {
            // A token is usually pasted into the link as it is, and decoding would turn each + into a space.
            String pastedToken = parameter.group(1);
            Stream.of(pastedToken, decodeUrlText(pastedToken.replace("+", "%2B")), decodeUrlText(pastedToken))
                    .map(AuthenticationFilter::computeDigest)
                    .filter(this::isTokenDigest)
                    .findFirst()
                    .ifPresent(digest -> setCookie(request, digest, COOKIE_MAX_AGE_SECONDS));
            request.redirect("./");
            request.skipRemainingHandlers();
        }
    }

    private static String decodeUrlText(String text) {
        try {
            return URLDecoder.decode(text, UTF_8);
        } catch (IllegalArgumentException _) {
            return text;
        }
    }

    private void signIn(Context request) {
        String digest = computeDigest(readBodyToken(request).strip());
        if (isTokenDigest(digest)) {
            setCookie(request, digest, COOKIE_MAX_AGE_SECONDS);
        } else if (tokenDigest != null) {
            throw createUnauthorizedError(request, "The token is wrong.");
        }
        request.status(204);
    }

    private static String readBodyToken(Context request) {
        try {
            return JsonMappers.EXACT
                    .readTree(request.bodyAsBytes())
                    .required("token")
                    .stringValue("");
        } catch (JacksonException _) {
            throw new HttpStatusException(400, "The body must be a JSON object with the field token.");
        }
    }

    private void requireToken(Context request) {
        String authorization = Objects.requireNonNullElse(request.header("Authorization"), "");
        boolean bearer = authorization.regionMatches(true, 0, BEARER, 0, BEARER.length());
        if (!isTokenDigest(
                bearer
                        ? computeDigest(authorization.substring(BEARER.length()))
                        : request.cookie(formatCookieName(request)))) {
            throw createUnauthorizedError(
                    request, "A token is required: sign in on the page, or send Authorization: Bearer TOKEN.");
        }
    }

    private static HttpStatusException createUnauthorizedError(Context request, String message) {
        request.header("WWW-Authenticate", "Bearer");
        return new HttpStatusException(401, message);
    }

    private static void setCookie(Context request, String value, int maxAgeSeconds) {
        request.cookie(new Cookie(
                formatCookieName(request), value, "/", maxAgeSeconds, isHttps(request), true, null, SameSite.LAX));
    }

    /** Browsers share cookies among the ports of a host. */
    private static String formatCookieName(Context request) {
        return "eventd-" + request.port();
    }

    private static boolean isHttps(Context request) {
        return "https".equalsIgnoreCase(request.header("X-Forwarded-Proto"));
    }

    /** Compares in constant time. */
    private boolean isTokenDigest(@Nullable String digest) {
        return digest != null
                && tokenDigest != null
                && MessageDigest.isEqual(tokenDigest.getBytes(UTF_8), digest.getBytes(UTF_8));
    }

    private static String computeDigest(String token) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(token.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
