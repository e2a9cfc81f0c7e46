package io.eventd.redis.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.result.MetricRecord;
import io.eventd.core.result.ResultHeaders;
import java.util.Objects;
import java.util.function.IntFunction;

/**
 * Encodes versions as the strings that {@code apply.lua} compares: a sequence of numbers, each prefixed with its
 * two-digit length, so that string order equals numeric order. Only digits are used, because Lua compares strings in
 * the server's locale. Each method reuses the buffer that it returns.
 */
public final class VersionCodec {
    /** Added to timestamps so that those before 1970 are positive. */
    private static final long TIME_BIAS = 1L << 60;

    private static final int STAGE_OPEN = 0;
    private static final int STAGE_CLOSED = 1;
    private static final int STAGE_CORRECTED = 2;

    private final ByteWriter buffer = new ByteWriter();
    private final byte[] digits = new byte[21];

    public static boolean canEncode(MetricRecord record) {
        return record.events() >= 0
                && -TIME_BIAS < getWindowStart(record)
                && (record.isTrailing() ? -TIME_BIAS : getWindowStart(record)) <= getWindowEnd(record)
                && getWindowEnd(record) < TIME_BIAS;
    }

    /** Orders the versions of one result. The window length is appended only for {@link #decodeRecord}. */
    public ByteWriter encodeResultVersion(MetricRecord record, boolean correction) {
        return reset().appendNumber(record.generation())
                .appendNumber(record.events())
                .appendStage(record, correction)
                .appendNumber(getWindowEnd(record) - getWindowStart(record))
                .buffer;
    }

    /** Orders the versions of one trailing result, whose {@code events} can fall as its time advances. */
    public ByteWriter encodeTrailingVersion(MetricRecord record) {
        return reset().appendNumber(record.generation())
                .appendTime(getWindowEnd(record))
                .appendNumber(record.events())
                .buffer;
    }

    /**
     * Orders one group's results across windows. Sessions are ordered by end, and then the earlier start is greater: a
     * session that grows backwards supersedes the retraction of its previous start.
     */
    public ByteWriter encodeGroupLatestVersion(
            MetricRecord record, int windowGeneration, boolean session, boolean correction) {
        reset().appendWindowGeneration(windowGeneration)
                .appendTime(session ? getWindowEnd(record) : getWindowStart(record))
                .appendNumber(record.generation());
        return appendNumber(record.events()).appendTime(-getWindowStart(record)).appendStage(record, correction).buffer;
    }

    /** Orders all closed results of a metric. */
    public ByteWriter encodeMetricLatestVersion(MetricRecord record, int windowGeneration) {
        reset().appendWindowGeneration(windowGeneration)
                .appendTime(getWindowStart(record))
                .appendNumber(record.generation());
        // Each byte is incremented, so that the terminating zero sorts before any byte of a longer group.
        for (byte groupByte : record.dimensionValue().getBytes(UTF_8)) {
            appendNumber(Byte.toUnsignedInt(groupByte) + 1);
        }
        return appendNumber(0).appendNumber(record.events()).buffer;
    }

    /** Reconstructs the record whose {@link #encodeResultVersion} or {@link #encodeTrailingVersion} is {@code version}. */
    public static MetricRecord decodeRecord(
            String metric,
            ResultNamespace namespace,
            String group,
            String version,
            String payload,
            IntFunction<String> dimensions) {
        long[] numbers = decodeNumbers(version);
        int generation = (int) numbers[0];
        String dimension = dimensions.apply(generation);
        if (namespace.equals(ResultNamespace.CURRENT)) {
            long asOf = numbers[1] - TIME_BIAS;
            return new MetricRecord(metric, dimension, group, null, asOf, false, generation, numbers[2], payload);
        }
        Long start = namespace.windowStart();
        Long end = start == null ? null : start + numbers[3];
        return new MetricRecord(
                metric, dimension, group, start, end, numbers[2] != STAGE_OPEN, generation, numbers[1], payload);
    }

    /** Returns true if the result with this stored {@code version} was published as a correction. */
    public static boolean isCorrection(ResultNamespace namespace, String version) {
        if (namespace.equals(ResultNamespace.LATEST)) {
            return Character.digit(version.charAt(version.length() - 1), 10) == STAGE_CORRECTED;
        }
        return namespace.windowStart() != null && decodeNumbers(version)[2] == STAGE_CORRECTED;
    }

    /** Returns the {@code windowGeneration} of a {@code version} from {@link #encodeMetricLatestVersion}. */
    public static int decodeWindowGeneration(String version) {
        return switch (version.charAt(0)) {
            case '0' -> ResultHeaders.LOWEST_WINDOW_GENERATION;
            case '9' -> Integer.parseInt(version, 4, 4 + Integer.parseInt(version, 2, 4, 10), 10);
            default -> 0;
        };
    }

    /**
     * Returns true if a {@code version} from {@link #encodeMetricLatestVersion} is that of a backfill's retraction, which is
     * encoded with the greatest {@code events}.
     */
    public static boolean isBackfillRetraction(String version) {
        return version.endsWith(Long.toString(Long.MAX_VALUE));
    }

    private static long[] decodeNumbers(String version) {
        long[] numbers = new long[4];
        for (int i = 0, position = 0; position < version.length(); i++) {
            int end = position + 2 + Integer.parseInt(version, position, position + 2, 10);
            numbers[i] = Long.parseLong(version, position + 2, end, 10);
            position = end;
        }
        return numbers;
    }

    private static long getWindowStart(MetricRecord record) {
        return Objects.requireNonNullElse(record.windowStart(), 0L);
    }

    private static long getWindowEnd(MetricRecord record) {
        return Objects.requireNonNullElse(record.windowEnd(), 0L);
    }

    private VersionCodec reset() {
        buffer.clear();
        return this;
    }

    /** Writes nothing for 0, as eventd 0.1 did. The other prefixes sort before and after the length of any time. */
    private VersionCodec appendWindowGeneration(int windowGeneration) {
        if (windowGeneration == 0) {
            return this;
        }
        buffer.write(windowGeneration < 0 ? '0' : '9');
        buffer.write('0');
        return appendNumber(Math.max(0, windowGeneration));
    }

    private VersionCodec appendStage(MetricRecord record, boolean correction) {
        return appendNumber(!record.closed() ? STAGE_OPEN : correction ? STAGE_CORRECTED : STAGE_CLOSED);
    }

    private VersionCodec appendTime(long millis) {
        return appendNumber(millis + TIME_BIAS);
    }

    private VersionCodec appendNumber(long value) {
        int position = digits.length;
        do {
            digits[--position] = (byte) ('0' + value % 10);
            value /= 10;
        } while (value > 0);
        int length = digits.length - position;
        digits[--position] = (byte) ('0' + length % 10);
        digits[--position] = (byte) ('0' + length / 10);
        buffer.write(digits, position, length + 2);
        return this;
    }
}
