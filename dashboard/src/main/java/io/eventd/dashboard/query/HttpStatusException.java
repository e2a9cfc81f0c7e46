package io.eventd.dashboard.query;

/** Rejects a request with an HTTP status code. The message is sent to the client. */
public final class HttpStatusException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final int statusCode;

    public HttpStatusException(int statusCode, String message) {
        super(message);
        this.statusCode = statusCode;
    }

    public static HttpStatusException ofInvalidParameter(String name, String problem) {
        return new HttpStatusException(400, "The parameter " + name + " " + problem);
    }

    public int statusCode() {
        return statusCode;
    }
}
