package io.eventd.core.time;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * Determines which texts are timestamps in a comparison, and their instants.
 *
 * @param zone applies to a timestamp that has no offset
 * @param format a {@code time.format} pattern, which is tried before the standard notations
 */
public record TimestampSyntax(ZoneId zone, @Nullable String format) {}
