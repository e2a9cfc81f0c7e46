package io.eventd.engine.ingest;

import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.result.RejectedException;
import io.eventd.engine.InputMode;
import io.eventd.engine.dedupe.DedupeKeyPartitioner;
import io.eventd.engine.localagg.EventConsumer;
import io.eventd.engine.localagg.EventOutcomeRecorder;
import io.eventd.engine.localagg.SourceContext;
import io.eventd.engine.watermark.LatenessHorizon;
import io.eventd.engine.watermark.PartitionStreamTime;

/** Decodes the events of a source that is not a table, and passes each to local aggregation or to the dedupe shuffle. */
final class StreamIngester implements EventIngester {
    private final boolean boundedInput;
    private final long latenessHorizonMillis;
    private final EventDecoder decoder;
    private final EventOutcomeRecorder outcomeRecorder;
    private final EventConsumer eventConsumer;

    StreamIngester(SourceContext context) {
        boundedInput = context.job().mode() != InputMode.STREAM;
        PipelinePlan plan = context.job().plan();
        latenessHorizonMillis = LatenessHorizon.computeMillis(plan, context.source());
        decoder = context.decoder();
        outcomeRecorder = context.outcomeRecorder();
        eventConsumer = plan.findDedupe(context.source()).isPresent()
                ? new DedupeKeyPartitioner(context)
                : context.createAggregation();
    }

    @Override
    public void ingestEvent(Event event, PartitionStreamTime streamTime, long snapshotEndOffset) {
        long previousStreamTime;
        try {
            if (!decoder.decode(event)) {
                outcomeRecorder.recordSkipped();
                return;
            }
            if (boundedInput) {
                // The Kafka timestamp is only the time at which the file was loaded.
                event.timestamp = event.eventTime;
            }
            previousStreamTime =
                    streamTime.advanceForEvent(event, boundedInput ? -1 : event.timestamp, latenessHorizonMillis);
        } catch (RejectedException rejection) {
            outcomeRecorder.recordRejected(event, rejection);
            return;
        }
        eventConsumer.processEvent(event, previousStreamTime);
    }

    @Override
    public void flush() {
        eventConsumer.flush();
    }
}
