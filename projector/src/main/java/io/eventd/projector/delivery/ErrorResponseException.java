package io.eventd.projector.delivery;

import io.eventd.core.RetriableException;
import io.eventd.core.http.EndpointClient;
import java.time.Duration;

/** The server has responded with a status that calls for a retry. */
public final class ErrorResponseException extends RetriableException {
    private static final long serialVersionUID = 1;
    private static final Duration MAX_RETRY_AFTER = Duration.ofMinutes(5);

    private final Duration retryAfter;

    /** @param detail appended to the message */
    public ErrorResponseException(EndpointClient.Response response, String detail) {
        super(response.describeStatus("url", "the target's credentials and permissions") + detail);
        retryAfter = response.headers()
                .firstValue("Retry-After")
                .filter(seconds -> seconds.matches("\\d{1,9}"))
                .map(seconds -> Duration.ofSeconds(Math.min(Long.parseLong(seconds), MAX_RETRY_AFTER.toSeconds())))
                .orElse(Duration.ZERO);
    }

    /** Returns zero unless the server has asked for a delay. */
    static Duration getRetryAfter(RetriableException failure) {
        return failure instanceof ErrorResponseException response ? response.retryAfter : Duration.ZERO;
    }
}
