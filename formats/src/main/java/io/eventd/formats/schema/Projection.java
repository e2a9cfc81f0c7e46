package io.eventd.formats.schema;

import io.eventd.core.event.Event;
import io.eventd.core.json.FieldPathTrie;
import java.io.IOException;

/** A step of a compiled plan: consumes the input's current value, and sets the event fields whose paths lead into it. */
@FunctionalInterface
public interface Projection<I extends PayloadInput> {
    void read(I input, Event event) throws IOException;

    /** Compiles the plan for the paths that end at {@code node} or continue below it. */
    static <I extends PayloadInput> Projection<I> compile(DataType<I> type, FieldPathTrie node) {
        if (node.fieldIndexes.length == 0) {
            return type.compileChildren(node);
        }
        int fieldIndex = node.fieldIndexes[0];
        if (node.fieldIndexes.length == 1 && node.descendantFieldIndexes.length == 0) {
            return (input, event) -> type.read(input, event.getField(fieldIndex));
        }
        Projection<I> children = type.compileChildren(node);
        return (input, event) -> {
            long mark = input.mark();
            type.read(input, event.getField(fieldIndex));
            node.copyFirstField(event);
            input.reset(mark);
            children.read(input, event);
        };
    }
}
