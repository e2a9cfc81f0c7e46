package io.eventd.engine.graph;

/** Formats the envelopes of Debezium's PostgreSQL connector, without the schema. */
final class DebeziumRecords {
    private DebeziumRecords() {}

    /** Single quotes in {@code before} and {@code after} stand for double quotes. */
    static String formatEnvelope(String operation, String before, String after, long lsn, long timeMillis) {
        return "{'before':%s,'after':%s,'source':{'ts_ms':%d,'lsn':%d},'op':'%s'}"
                .formatted(before, after, timeMillis, lsn, operation)
                .replace('\'', '"');
    }
}
