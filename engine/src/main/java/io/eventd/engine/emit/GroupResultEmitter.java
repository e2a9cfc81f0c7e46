package io.eventd.engine.emit;

import io.eventd.core.window.GlobalWindowAssigner;
import io.eventd.core.window.WindowAssigner;
import io.eventd.engine.metric.AggregateHashTable;
import io.eventd.engine.metric.EventCountOffsets;
import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.output.Firing;
import io.eventd.engine.output.ResultWriter;

/** Emits one result for each group. */
public final class GroupResultEmitter implements WindowEmitter {
    private final WindowAssigner windowAssigner;
    private final ResultWriter writer;
    private final EventCountOffsets offsets;
    private final GroupPayloadWriter payloadWriter;

    public GroupResultEmitter(MetricContext context, ResultWriter writer, EventCountOffsets offsets) {
        this.offsets = offsets;
        this.writer = writer;
        windowAssigner = GlobalWindowAssigner.forWindow(context.metric().window());
        payloadWriter = new GroupPayloadWriter(context.compiled());
    }

    @Override
    public void emitClosedWindow(int keyGroup, long windowIndex, AggregateHashTable groups) {
        emitAllGroups(keyGroup, windowIndex, Firing.ON_TIME, groups);
    }

    @Override
    public void emitAllGroups(int keyGroup, long windowIndex, Firing firing, AggregateHashTable groups) {
        writer.setWindow(windowAssigner.getWindowStart(windowIndex), windowAssigner.getWindowEnd(windowIndex), firing);
        long offset = offsets.getOffset(keyGroup);
        for (int groupIndex = 0; groupIndex < groups.size(); groupIndex++) {
            if (groups.evaluateGroup(groupIndex)) {
                writer.writeResult(
                        keyGroup,
                        groups.getGroupKey(groupIndex),
                        offset + groups.getEventCount(groupIndex),
                        payloadWriter);
            }
        }
    }

    @Override
    public boolean emitChangedGroups(int keyGroup, long windowIndex, Phase phase, WindowDelta delta) {
        AggregateHashTable groups = delta.table();
        writer.setWindow(
                windowAssigner.getWindowStart(windowIndex), windowAssigner.getWindowEnd(windowIndex), phase.toFiring());
        long offset = offsets.getOffset(keyGroup);
        delta.forEachChangedGroup(groupIndex -> {
            if (groups.evaluateGroup(groupIndex)) {
                // A closing window is emitted in full by emitClosedWindow.
                if (phase != Phase.CLOSING) {
                    writer.writeResult(
                            keyGroup,
                            groups.getGroupKey(groupIndex),
                            offset + groups.getEventCount(groupIndex),
                            payloadWriter);
                }
            } else if (delta.hadPreviousResult(groupIndex)) {
                writer.writeRetraction(
                        keyGroup, groups.getGroupKey(groupIndex), offset + groups.getEventCount(groupIndex));
            }
        });
        return true;
    }
}
