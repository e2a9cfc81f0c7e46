package io.eventd.core.plan;

import java.util.List;

/**
 * Adds to each row of {@code left}, as the field {@code alias}, a matching row of {@code right} from {@code
 * beforeMillis} before it through {@code withinMillis} after it, or null.
 *
 * @param all whether each match gives a row, instead of only the earliest
 */
public record JoinNode(
        String stateName,
        String streamName,
        StreamNode left,
        StreamNode right,
        String alias,
        JoinCondition condition,
        long withinMillis,
        long beforeMillis,
        boolean all)
        implements KeyedOperatorNode {
    @Override
    public List<StreamNode> inputs() {
        return List.of(left, right);
    }
}
