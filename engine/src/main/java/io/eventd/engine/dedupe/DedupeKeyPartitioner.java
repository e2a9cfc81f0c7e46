package io.eventd.engine.dedupe;

import io.eventd.core.bytes.ByteHash;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.result.RejectedException;
import io.eventd.engine.backfill.BackfillPlan;
import io.eventd.engine.localagg.EventConsumer;
import io.eventd.engine.localagg.EventOutcomeRecorder;
import io.eventd.engine.localagg.SourceContext;
import io.eventd.engine.shuffle.KeyGroupAssignment;
import io.eventd.engine.shuffle.ShuffleBuffer;
import io.eventd.engine.shuffle.ShuffleMessage;

/**
 * Sends each event to the key group of its dedupe id. An event without an id is never a duplicate, and is aggregated
 * locally.
 */
public final class DedupeKeyPartitioner implements EventConsumer {
    private final CompiledSource compiledSource;
    private final EventConsumer localAggregation;
    private final EventOutcomeRecorder outcomeRecorder;
    private final ShuffleBuffer shuffleBuffer;
    private final EventSerializer serializer;
    private final DedupeIdCodec idCodec = new DedupeIdCodec();
    private final ByteWriter id = new ByteWriter();

    public DedupeKeyPartitioner(SourceContext context) {
        compiledSource = context.compiled();
        localAggregation = context.createAggregation();
        outcomeRecorder = context.outcomeRecorder();
        shuffleBuffer = new ShuffleBuffer(context.downstream());
        serializer = new EventSerializer(context.source().topics());
        BackfillPlan backfill = context.backfill();
        shuffleBuffer.setHeader(ShuffleMessage.Events.encodeHeader(
                context.job().plan().sources().indexOf(context.source()),
                backfill == null ? ShuffleMessage.Events.LIVE : backfill.id()));
    }

    @Override
    public boolean processEvent(Event event, long streamTime) {
        try {
            if (!compiledSource.writeDedupeId(event, id.clear())) {
                return localAggregation.processEvent(event, streamTime);
            }
        } catch (RejectedException rejection) {
            outcomeRecorder.recordRejected(event, rejection);
            return false;
        }
        ByteWriter entry =
                shuffleBuffer.beginEntry(KeyGroupAssignment.assignKeyGroup(ByteHash.of(id.array(), 0, id.size())));
        entry.writeBlock(idCodec.encodeId(id.array(), 0, id.size()));
        entry.writeSigned(event.eventTime);
        entry.writeSigned(streamTime - event.eventTime);
        serializer.writeEvent(event, entry);
        return true;
    }

    @Override
    public void flush() {
        shuffleBuffer.flush();
        localAggregation.flush();
    }
}
