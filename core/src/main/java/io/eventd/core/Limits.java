package io.eventd.core;

/** The documented size limits. Unless stated otherwise, an event that exceeds one becomes a dead letter. */
public final class Limits {
    public static final int MAX_EVENT_BYTES = 8 << 20;
    public static final int MAX_EVENTS_PER_RECORD = 100_000;
    public static final int MAX_NESTING_DEPTH = 200;
    public static final int MAX_NUMBER_DIGITS = 100;

    /** Applies to an array that is unnested, and to an Avro or Protobuf array or map that is decoded. */
    public static final int MAX_ARRAY_LENGTH = 100_000;

    /** Applies to each left row of a join with {@code all}. */
    public static final int MAX_JOIN_MATCHES = 10_000;

    /** Applies to the intermediate results of an expression. */
    public static final int MAX_COMPUTED_DIGITS = 500;

    /** Applies to the largest record that a metric could produce. A pipeline file that exceeds it is rejected. */
    public static final int MAX_RESULT_BYTES = 32 << 20;

    /** Applies to a group's {@code dimensionValue}, and to each value that an aggregate retains. */
    public static final int MAX_VALUE_BYTES = 4 << 10;

    /** How far an event's time may be ahead of its Kafka timestamp and of the wall clock. */
    public static final long MAX_FUTURE_MILLIS = 3_600_000;

    /** An event that is further ahead of its partition's stream time may be an outlier. */
    public static final long MAX_TIME_STEP_MILLIS = 600_000;

    /** The longest run of consecutive outliers that leaves the stream time unchanged. */
    public static final int MAX_OUTLIER_RUN_LENGTH = 16;

    /** How many rows {@code lag} and {@code over (rows n)} may reach. A pipeline file that exceeds it is rejected. */
    public static final int MAX_SEQUENCE_ROWS = 1000;

    /** How many steps a trailing window may have. A pipeline file that exceeds it is rejected. */
    public static final int MAX_TRAILING_STEPS = 100_000;

    /** How far behind the lateness cutoff an event may be to count in a running total after a lookup, and how far behind its table's watermark a row's Kafka timestamp may be to find the version of that time. */
    public static final long MAX_LOOKUP_AGE_MILLIS = 7 * 86_400_000L;

    /** How long after its Kafka timestamp an update of a table can keep the replaced row in the output of a lookup. */
    public static final long MAX_REPLACEMENT_DELAY_MILLIS = 60_000;

    private Limits() {}
}
