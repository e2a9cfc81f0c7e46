package io.eventd.aggregator.rest;

import io.eventd.core.HostHeader;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpHeaders;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpRequest;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.QueryStringDecoder;

/**
 * Accepts the requests of programs and of Flink's own web UI, and rejects those that any other web page causes.
 *
 * @param allowedHosts the server's host names in lower case. Loopback names and IP addresses are always allowed
 */
record SameOriginPolicy(Set<String> allowedHosts) {
    private static final String FETCH_SITE = "Sec-Fetch-Site";

    /** Returns the reason if the request must be rejected. */
    Optional<String> findViolation(HttpRequest request) {
        HttpHeaders headers = request.headers();
        HostHeader host = HostHeader.parse(headers.get("Host"));
        if (!host.isLoopback() && !host.isIpAddress() && !allowedHosts.contains(host.host())) {
            return Optional.of("The Host header must be localhost, an IP address, or a name in the Flink option "
                    + SameOriginHandlerFactory.ALLOWED_HOSTS_KEY + ".");
        }
        if (isCrossOrigin(headers)) {
            return Optional.of("Requests from other web pages are rejected. Enter the URL in the address bar.");
        }
        // Over plain HTTP, a browser sends Sec-Fetch-Site only to loopback, and a page can suppress Referer. A GET
        // from another page then has none of these headers, so one that changes state must prove its origin.
        if (mayStopJob(request.uri())
                && !"same-origin".equals(headers.get(FETCH_SITE))
                && !headers.contains("Referer")) {
            return Optional.of("Only Flink's web UI may stop a job with GET. Use PATCH /jobs/JOB_ID.");
        }
        return Optional.empty();
    }

    private static boolean isCrossOrigin(HttpHeaders headers) {
        String host = headers.get("Host");
        return !Set.of("same-origin", "none").contains(headers.get(FETCH_SITE, "none"))
                || Stream.of("Origin", "Referer")
                        .flatMap(name -> headers.getAll(name).stream())
                        .anyMatch(url -> !hasAuthority(url, host));
    }

    private static boolean hasAuthority(String url, String authority) {
        String[] parts = url.split("/", 4);
        return parts.length >= 3 && parts[2].equalsIgnoreCase(authority);
    }

    /** Matches yarn-cancel and yarn-stop. Flink's router decodes the path twice, so a remaining escape may hide them. */
    private static boolean mayStopJob(String uri) {
        String path = new QueryStringDecoder(uri).path();
        return path.contains("yarn-") || path.contains("%");
    }
}
