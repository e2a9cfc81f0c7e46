package io.eventd.core.plan;

import io.eventd.core.expression.Expression;
import java.util.List;

/**
 * Adds to each row, as the field {@code alias}, the row of a table as of the row's time.
 *
 * @param table a {@link TableNode}, or the {@link ProjectNode} that adds its computed fields
 * @param key evaluated on the rows of {@code input}, one for each field of the table's key
 */
public record LookupNode(
        String stateName, String streamName, StreamNode input, StreamNode table, String alias, List<Expression> key)
        implements KeyedOperatorNode {
    public TableNode tableNode() {
        return (TableNode) table.origins().getFirst();
    }

    @Override
    public List<StreamNode> inputs() {
        return List.of(input, table);
    }

    @Override
    public boolean retracts() {
        return input.retracts();
    }
}
