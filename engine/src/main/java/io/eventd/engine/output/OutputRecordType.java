package io.eventd.engine.output;

/** The type of a serialized output record. The outbox stores its code, so a code must never change. */
public enum OutputRecordType {
    WINDOW_RESULT('m', OutputTopic.METRICS),

    /** Since state format 3. In format 2 a correction is a {@link #WINDOW_RESULT}. */
    CORRECTION('c', OutputTopic.METRICS),

    /** A retraction of a result whose windows the metric no longer has. */
    OBSOLETE_WINDOW_RETRACTION('o', OutputTopic.METRICS),

    /** The same, as a {@link #CORRECTION}. */
    OBSOLETE_WINDOW_CORRECTION('p', OutputTopic.METRICS),

    TOTAL('t', OutputTopic.TOTALS),
    TRAILING_RESULT('r', OutputTopic.TOTALS),
    /** A retraction of a trailing result. The sink follows it with a Kafka tombstone, so that compaction removes its key. */
    TRAILING_WITHDRAWAL('w', OutputTopic.TOTALS),
    DEAD_LETTER('d', OutputTopic.DEAD_LETTERS),
    JOURNAL_ENTRY('j', OutputTopic.JOURNAL),
    STREAM_TIME_ADJUSTMENT('n', OutputTopic.JOURNAL_ADJUSTMENTS);

    private static final OutputRecordType[] VALUES = values();

    final char code;
    private final OutputTopic topic;

    OutputRecordType(char code, OutputTopic topic) {
        this.code = code;
        this.topic = topic;
    }

    static OutputRecordType ofCode(int code) {
        for (OutputRecordType type : VALUES) {
            if (type.code == code) {
                return type;
            }
        }
        throw new IllegalArgumentException("Corrupt state: unknown output record type " + code);
    }

    boolean isCorrection() {
        return this == CORRECTION || this == OBSOLETE_WINDOW_CORRECTION;
    }

    public OutputTopic topic() {
        return topic;
    }
}
