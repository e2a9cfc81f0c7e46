package io.eventd.audit.model;

import io.eventd.audit.aggregate.ReferenceAggregateCall;
import io.eventd.audit.scope.MetricVersionHistory;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.expression.EventScope;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.metric.CompiledMetric;
import io.eventd.core.plan.MetricNode;
import io.eventd.core.value.Value;
import java.util.List;

/** A metric's compiled expressions, with the reference implementations of its aggregate calls. */
record AuditedMetric(MetricVersionHistory history, CompiledMetric compiled, List<ReferenceAggregateCall> calls) {
    /** Uses the history's latest version in every epoch, so that the order of its aggregate calls is constant. */
    static AuditedMetric compile(MetricVersionHistory history, ExpressionCompiler compiler, TimeSettings time) {
        CompiledMetric compiled =
                CompiledMetric.compile(new MetricNode(history.metric(), history.input()), compiler, time);
        return new AuditedMetric(
                history,
                compiled,
                compiled.getAggregateCalls().stream()
                        .map(ReferenceAggregateCall::of)
                        .toList());
    }

    /** Compiles a metric whose rows have been evaluated, to compute its results. */
    static AuditedMetric compileForResults(MetricVersionHistory history) {
        TimeSettings time = history.input().time();
        return compile(history, new ExpressionCompiler(new EventScope(), time), time);
    }

    /** Returns the arguments of each call, which are empty if it ignores {@code input}. Call it once for each input. */
    List<List<Value>> readArguments(SortedAggregateInput input) {
        return calls.stream().map(call -> call.readArguments(input.arguments())).toList();
    }
}
