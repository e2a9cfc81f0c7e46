package io.eventd.formats.table;

/** What a table's record asks for. */
public enum ChangeType {
    UPSERT,
    /** A deletion whose key is in the record's value. */
    DELETE,
    /** A deletion whose key is the record's key. */
    TOMBSTONE,
    TRUNCATE,
    NONE
}
