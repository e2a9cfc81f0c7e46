package io.eventd.core.metric;

import io.eventd.core.event.FieldPath;
import io.eventd.core.event.TableChange;
import io.eventd.core.expression.EventScope;
import io.eventd.core.plan.KeyedOperatorNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.TableNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * The fields in the rows of each keyed operator's inputs: those that its state has or, for a new operator, those that it or
 * anything downstream reads. The empty path is the whole decoded event.
 */
public final class RowLayouts {
    private final Map<String, List<List<FieldPath>>> fieldsByStateName = new HashMap<>();
    private boolean complete;

    private RowLayouts() {}

    /** Compiles the operators from the last to the first, so that each knows what its consumers read. */
    public static RowLayouts of(PipelinePlan plan) {
        RowLayouts layouts = new RowLayouts();
        for (KeyedOperatorNode operator : plan.keyedOperators().reversed()) {
            layouts.fieldsByStateName.put(
                    operator.stateName(),
                    IntStream.range(0, operator.inputs().size())
                            .<List<FieldPath>>mapToObj(index -> new ArrayList<>(plan.getStoredFields(operator, index)))
                            .toList());
            if (operator instanceof TableNode) {
                // Fields 0 and 1, which order the changes of one key.
                layouts.registerField(operator, 0, EventScope.TIMESTAMP.path());
                layouts.registerField(operator, 0, TableChange.METADATA_PATH);
            }
            new CompiledOperator(plan, operator, layouts).compileOwnExpressions();
        }
        layouts.complete = true;
        return layouts;
    }

    public List<FieldPath> getFields(KeyedOperatorNode operator, int inputIndex) {
        return List.copyOf(getMutableFields(operator, inputIndex));
    }

    int registerField(KeyedOperatorNode operator, int inputIndex, FieldPath path) {
        List<FieldPath> fields = getMutableFields(operator, inputIndex);
        if (!fields.contains(path)) {
            if (complete) {
                throw new IllegalStateException(
                        "Input " + inputIndex + " of " + operator.stateName() + " has no field " + path + ".");
            }
            fields.add(path);
        }
        return fields.indexOf(path);
    }

    private List<FieldPath> getMutableFields(KeyedOperatorNode operator, int inputIndex) {
        return Objects.requireNonNull(fieldsByStateName.get(operator.stateName()), operator.stateName())
                .get(inputIndex);
    }
}
