package io.eventd.redis.store;

/** The offsets of a partition from {@code from}, inclusive, to {@code to}, exclusive. */
public record OffsetRange(long from, long to) {
    static OffsetRange parse(String text) {
        int colon = text.indexOf(':');
        return new OffsetRange(Long.parseLong(text.substring(0, colon)), Long.parseLong(text.substring(colon + 1)));
    }

    /** The stored form. An empty range is the empty string, which deletes its field. */
    @Override
    public String toString() {
        return from < to ? from + ":" + to : "";
    }
}
