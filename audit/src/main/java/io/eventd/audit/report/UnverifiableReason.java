package io.eventd.audit.report;

/** The reason why an output could be neither verified nor shown to be wrong. */
public enum UnverifiableReason {
    INPUT_DELETED("results, dead letters or counts that may depend on input which Kafka has deleted"),
    OUTPUT_DELETED("results, dead letters or keys whose records retention or compaction has removed"),
    DEDUPE_RACE("results or dead letters that depend on which of several duplicates was processed first"),
    LATE_VERSION("results that a version of a table's row could have changed, had it arrived before their rows"),
    OPERATOR_TIMING("results that depend on which rows a lookup, join or sequence had emitted at an upgrade"),
    SKETCH_ERROR("results in which a sketch's error may explain the difference from the exact value"),
    SESSION_REOPENED("records of sessions that were extended and have not closed again"),
    OUTPUT_LAGGING("results that a lagging metric had not published yet"),
    BACKFILL_UNFINISHED("results that an unfinished backfill may or may not have replaced"),
    EARLIER_GENERATION("closed sessions or windows that a backfill kept from an earlier generation"),
    NOT_LIVE("rankings of open sliding windows that eventd 0.1 published before they were the oldest"),
    EARLIER_VALUE_RULES(
            "results, dead letters or counts that depend on values which eventd 0.1 interpreted differently"),
    BEFORE_REPROCESSING(
            "results from before the last reprocessing, or from before the oldest definitions in the journal"),
    SOURCE_REMOVED("results, dead letters or counts that depend on a source which an upgrade removed"),
    PLUGIN_MISSING(
            "results, dead letters or counts that depend on a version of a plugin function which is not installed"),
    SCHEMA_UNKNOWN("dead letters of records whose schema the registry did not know when they were read"),
    PARTITION_UNREAD("input partitions with records that the stopped aggregator has never read"),
    NOT_PROJECTED("recent results that have not reached Redis or a search index yet");

    private final String description;

    UnverifiableReason(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }
}
