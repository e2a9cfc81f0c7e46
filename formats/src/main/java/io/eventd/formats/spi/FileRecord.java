package io.eventd.formats.spi;

import org.jspecify.annotations.Nullable;

/**
 * One record of a file.
 *
 * @param value its bytes, truncated to one more than the maximum event size
 * @param layoutHeader for a CSV row, the value of its {@link io.eventd.core.event.RecordHeaders#LAYOUT}
 * @param lineNumber the line on which it starts, counted from 1
 */
@SuppressWarnings("ArrayRecordComponent")
public record FileRecord(byte[] value, byte @Nullable [] layoutHeader, long lineNumber) {}
