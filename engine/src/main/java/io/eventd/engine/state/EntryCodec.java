package io.eventd.engine.state;

import io.eventd.core.bytes.ByteReader;

/**
 * Reads a sequence of entries, each a length-prefixed key and a length-prefixed value. Groups are shuffled and stored
 * in this format.
 */
public final class EntryCodec {
    private EntryCodec() {}

    /** {@code key} and {@code value} are views that are valid only during the call. */
    public interface Visitor {
        void visit(ByteReader key, ByteReader value);
    }

    public static void forEachEntry(ByteReader entries, Visitor visitor) {
        ByteReader key = new ByteReader();
        ByteReader value = new ByteReader();
        while (entries.hasRemaining()) {
            visitor.visit(entries.readBlock(key), entries.readBlock(value));
        }
    }

    public static void forEachEntry(byte[] entries, Visitor visitor) {
        forEachEntry(ByteReader.of(entries), visitor);
    }
}
