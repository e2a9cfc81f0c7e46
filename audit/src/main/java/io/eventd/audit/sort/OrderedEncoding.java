package io.eventd.audit.sort;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.List;

/** Encodes numbers so that unsigned byte order equals numeric order. */
public final class OrderedEncoding {
    private static final int ZERO_HEADER = 0x80;

    /** Is less than the header of any number. */
    private static final int TERMINATOR = 0;

    private OrderedEncoding() {}

    /** Writes one header byte for the sign and the length, then the significant bytes. */
    public static void writeLong(ByteWriter row, long number) {
        int length = (Long.SIZE - Long.numberOfLeadingZeros(number < 0 ? ~number : number) + 7) / 8;
        row.write(number < 0 ? ZERO_HEADER - 1 - length : ZERO_HEADER + length);
        for (int shift = 8 * (length - 1); shift >= 0; shift -= 8) {
            row.write((int) (number >> shift));
        }
    }

    public static long readLong(ByteReader row) {
        int header = row.readByte();
        long number = header < ZERO_HEADER ? -1 : 0;
        for (int remaining = header < ZERO_HEADER ? ZERO_HEADER - 1 - header : header - ZERO_HEADER;
                remaining > 0;
                remaining--) {
            number = number << 8 | row.readByte();
        }
        return number;
    }

    /** Writes a list that sorts lexicographically, before any list of which it is a prefix. */
    public static void writeLongs(ByteWriter row, List<Long> numbers) {
        numbers.forEach(number -> writeLong(row, number));
        row.write(TERMINATOR);
    }

    public static List<Long> readLongs(ByteReader row) {
        List<Long> numbers = new ArrayList<>();
        while (row.array()[row.position()] != TERMINATOR) {
            numbers.add(readLong(row));
        }
        row.skip(1);
        return numbers;
    }
}
