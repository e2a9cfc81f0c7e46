package io.eventd.formats.spi;

/** The prefix of Confluent's wire format: byte 0 and a 4-byte id, or byte 1 and a 16-byte GUID. */
public final class WirePrefix {
    public static final int ID_LENGTH = 5;
    public static final int GUID_LENGTH = 17;

    private WirePrefix() {}

    /** Returns the length of the prefix at {@code start}, or 0 if there is no complete one. */
    public static int getLength(byte[] bytes, int start, int end) {
        if (start == end) {
            return 0;
        }
        int length = bytes[start] == 0 ? ID_LENGTH : bytes[start] == 1 ? GUID_LENGTH : 0;
        return length <= end - start ? length : 0;
    }
}
