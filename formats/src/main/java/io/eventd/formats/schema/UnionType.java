package io.eventd.formats.schema;

import io.eventd.core.event.FieldPath;
import io.eventd.core.json.FieldPathTrie;
import io.eventd.core.value.Value;
import java.io.IOException;
import java.util.List;

/** A type whose values have one of several types. Paths enter the value as if the union were not there. */
public abstract class UnionType<I extends PayloadInput> implements DataType<I> {
    protected abstract List<DataType<I>> getBranches();

    /** Makes the branch's value the input's current value, and returns the index of the branch. */
    protected abstract int enterBranch(I input) throws IOException;

    protected void leaveBranch(I input) {}

    @Override
    public final void read(I input, Value out) throws IOException {
        getBranches().get(enterBranch(input)).read(input, out);
        leaveBranch(input);
    }

    @Override
    public final void writeJson(I input, JsonValueWriter json) throws IOException {
        getBranches().get(enterBranch(input)).writeJson(input, json);
        leaveBranch(input);
    }

    @Override
    public final Projection<I> compileChildren(FieldPathTrie node) {
        List<Projection<I>> projections = getBranches().stream()
                .map(branch -> branch.compileChildren(node))
                .toList();
        return (input, event) -> {
            projections.get(enterBranch(input)).read(input, event);
            leaveBranch(input);
        };
    }

    @Override
    public final List<DataType<I>> findChildren(FieldPath.Segment segment) {
        return getBranches().stream()
                .flatMap(branch -> branch.findChildren(segment).stream())
                .toList();
    }

    @Override
    public final List<FieldPath.Segment> listSegments() {
        return getBranches().stream()
                .flatMap(branch -> branch.listSegments().stream())
                .distinct()
                .toList();
    }
}
