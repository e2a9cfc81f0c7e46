package io.eventd.engine.localagg;

import io.eventd.core.event.EventDecoder;
import io.eventd.core.journal.Backfill;
import io.eventd.core.metric.CompiledSource;
import org.jspecify.annotations.Nullable;

/** Creates the decoders of a stage. */
@FunctionalInterface
public interface EventDecoderFactory {
    /** Returns a decoder that applies the repairs of {@code backfill}, or none if that is null. */
    EventDecoder createDecoder(CompiledSource source, @Nullable Backfill backfill);
}
