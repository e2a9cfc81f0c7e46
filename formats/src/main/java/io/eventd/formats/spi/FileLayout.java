package io.eventd.formats.spi;

/** What all records of one file have in common. Records can share a file if their layouts are equal. */
public interface FileLayout {
    FileLayout HEADERLESS = () -> new byte[0];

    /** Returns the bytes that precede the first record. */
    byte[] encodeFileHeader();
}
