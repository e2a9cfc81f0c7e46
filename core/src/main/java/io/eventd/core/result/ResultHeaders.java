package io.eventd.core.result;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Encodes and decodes the Kafka headers that tell a target how to store a result. All values are ASCII. Records
 * written by eventd 0.1 have none of these headers.
 */
public final class ResultHeaders {
    /** Milliseconds in decimal, or {@code never}. */
    public static final String TTL = "ttl";

    /** {@code windows}, {@code latest} or {@code windows,latest}. */
    public static final String KEEP = "keep";

    /** Present only on the results of a session metric. */
    public static final String SESSION = "session";

    /** Present only on a result that changes a window which was already closed. */
    public static final String CORRECTION = "correction";

    /** In decimal, and absent if it is 0. Among a metric's results, those with a greater value are later whatever their windows. */
    public static final String WINDOW_GENERATION = "window-generation";

    /** The window generation of a retraction that must leave the {@code latest} keys as they are. */
    public static final int LOWEST_WINDOW_GENERATION = -1;

    private static final String NEVER = "never";
    private static final String WINDOWS = "windows";
    private static final String LATEST = "latest";
    private static final String TRUE = "true";

    private ResultHeaders() {}

    /** A null {@code policy} is omitted, as for the retractions of a metric that was removed. */
    public static Map<String, byte[]> encode(
            @Nullable RetentionPolicy policy, boolean correction, int windowGeneration) {
        Map<String, byte[]> headers = new LinkedHashMap<>();
        if (policy != null) {
            Duration ttl = policy.ttl();
            headers.put(TTL, (ttl == null ? NEVER : Long.toString(ttl.toMillis())).getBytes(US_ASCII));
            headers.put(KEEP, formatKeep(policy).getBytes(US_ASCII));
            if (policy.session()) {
                headers.put(SESSION, TRUE.getBytes(US_ASCII));
            }
        }
        if (correction) {
            headers.put(CORRECTION, TRUE.getBytes(US_ASCII));
        }
        if (windowGeneration != 0) {
            headers.put(WINDOW_GENERATION, Integer.toString(windowGeneration).getBytes(US_ASCII));
        }
        return headers;
    }

    /**
     * Returns 0 if {@code header} is absent or invalid. A record that the outbox has replayed after an upgrade has the header of
     * the new definition, so its own {@code generation} limits the value.
     */
    public static int decodeWindowGeneration(byte @Nullable [] header, int generation) {
        try {
            return header == null ? 0 : Math.min(generation, Integer.parseInt(new String(header, US_ASCII)));
        } catch (NumberFormatException invalidHeader) {
            return 0;
        }
    }

    /**
     * Returns null if the record has no policy, or an invalid one.
     *
     * @param headers returns the value of a header, or null if it is absent
     */
    public static @Nullable RetentionPolicy decodePolicy(Function<String, byte @Nullable []> headers) {
        byte[] ttlBytes = headers.apply(TTL);
        byte[] keepBytes = headers.apply(KEEP);
        if (ttlBytes == null || keepBytes == null) {
            return null;
        }
        String ttl = new String(ttlBytes, US_ASCII);
        List<String> keep = List.of(new String(keepBytes, US_ASCII).split(",", -1));
        try {
            return new RetentionPolicy(
                    ttl.equals(NEVER) ? null : Duration.ofMillis(Long.parseLong(ttl)),
                    keep.contains(WINDOWS),
                    keep.contains(LATEST),
                    headers.apply(SESSION) != null);
        } catch (NumberFormatException invalidTtl) {
            return null;
        }
    }

    private static String formatKeep(RetentionPolicy policy) {
        StringJoiner modes = new StringJoiner(",");
        if (policy.keepsWindows()) {
            modes.add(WINDOWS);
        }
        if (policy.keepsLatest()) {
            modes.add(LATEST);
        }
        return modes.toString();
    }
}
