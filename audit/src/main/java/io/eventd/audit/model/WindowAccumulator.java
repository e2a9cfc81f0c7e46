package io.eventd.audit.model;

import io.eventd.audit.aggregate.BoundedValue;
import io.eventd.audit.aggregate.ReferenceAggregate;
import io.eventd.audit.aggregate.ReferenceAggregateCall;
import io.eventd.audit.model.SortedAggregateInput.Certainty;
import io.eventd.audit.scope.EventPosition;
import io.eventd.audit.scope.ResultKey;
import io.eventd.audit.sort.SpillDirectory;
import io.eventd.core.value.Value;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The aggregates of one group in one window. It receives the inputs in order of their time and position. */
final class WindowAccumulator {
    private final List<ReferenceAggregate> aggregates = new ArrayList<>();
    private final boolean dependsOnOrder;
    long end;
    private long eventCount;
    private long uncertainEventCount;
    private boolean hasAmbiguousTie;
    private long lastTime = Long.MIN_VALUE;
    private @Nullable EventPosition lastPosition;
    private boolean lastOrderUnknown;

    /** @param maxOpenWindows the number of accumulators that share one sort buffer */
    WindowAccumulator(AuditedMetric metric, SpillDirectory spillDirectory, long maxOpenWindows) {
        dependsOnOrder = metric.calls().stream().anyMatch(ReferenceAggregateCall::dependsOnOrder);
        long sorterCount = maxOpenWindows * metric.calls().size();
        metric.calls()
                .forEach(call -> aggregates.add(call.createAggregate(() -> spillDirectory.createSorter(sorterCount))));
    }

    /** @param arguments for each aggregate call; empty if the call ignores the input */
    void add(SortedAggregateInput event, List<List<Value>> arguments) {
        if (event.certainty() == Certainty.POSSIBLE_DUPLICATE) {
            uncertainEventCount++;
            return;
        }
        eventCount++;
        boolean orderUnknown = event.certainty() == Certainty.ORDER_UNKNOWN;
        hasAmbiguousTie |= dependsOnOrder
                && event.eventTime() == lastTime
                && !event.position().equals(lastPosition)
                && (orderUnknown || lastOrderUnknown);
        lastTime = event.eventTime();
        lastPosition = event.position();
        lastOrderUnknown = orderUnknown;
        for (int callIndex = 0; callIndex < aggregates.size(); callIndex++) {
            if (!arguments.get(callIndex).isEmpty()) {
                aggregates.get(callIndex).add(arguments.get(callIndex));
            }
        }
    }

    WindowAggregate toAggregate(ResultKey key) {
        List<BoundedValue> results = new ArrayList<>();
        aggregates.forEach(aggregate -> results.add(aggregate.getResult()));
        return new WindowAggregate(
                key, end, eventCount, uncertainEventCount, hasAmbiguousTie || uncertainEventCount > 0, results);
    }
}
