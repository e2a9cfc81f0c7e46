package io.eventd.engine.streams;

import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.plan.JoinNode;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.PlanProgress;
import io.eventd.core.plan.SequenceNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.plan.TableNode;
import io.eventd.engine.join.JoinOperator;
import io.eventd.engine.lookup.LookupOperator;
import io.eventd.engine.operator.KeyedOperator;
import io.eventd.engine.operator.OperatorContext;
import io.eventd.engine.sequence.SequenceOperator;
import io.eventd.engine.table.TableOperator;
import io.eventd.engine.watermark.NodeProgress;
import java.util.List;

/** The registry of keyed operators. */
final class KeyedOperators {
    private KeyedOperators() {}

    static KeyedOperator createOperator(KeyedOperatorNode node, PipelinePlan plan, OperatorContext context) {
        return switch (node) {
            case TableNode table -> new TableOperator(table, plan, context);
            case LookupNode lookup -> new LookupOperator(lookup, context);
            case JoinNode join -> new JoinOperator(join, context);
            case SequenceNode sequence -> new SequenceOperator(sequence, context);
        };
    }

    /** Returns the argument of {@link KeyedOperator#advance}. */
    static List<NodeProgress> computeInputProgress(KeyedOperatorNode node, PlanProgress progress) {
        return switch (node) {
            case TableNode table -> List.of(computeTableProgress(table, progress));
            case LookupNode lookup ->
                List.of(
                        new NodeProgress(
                                progress.computeWatermark(lookup.input()),
                                progress.computeLookupInputFinalTime(lookup)),
                        computeTableProgress(lookup.tableNode(), progress));
            case JoinNode join ->
                List.of(computeProgress(join.left(), progress), computeProgress(join.right(), progress));
            case SequenceNode sequence -> List.of(computeProgress(sequence.input(), progress));
        };
    }

    private static NodeProgress computeTableProgress(TableNode table, PlanProgress progress) {
        return new NodeProgress(progress.computeCompleteTime(table), MIN_TIME);
    }

    private static NodeProgress computeProgress(StreamNode input, PlanProgress progress) {
        return new NodeProgress(progress.computeWatermark(input), progress.computeFinalTime(input));
    }
}
