package io.eventd.formats.avro;

import io.eventd.formats.schema.DataType;
import io.eventd.formats.schema.UnionType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A union type. A value is the index of its branch, followed by a value of that branch. */
final class AvroUnion extends UnionType<AvroInput> implements AvroType {
    private final List<DataType<AvroInput>> branches;

    AvroUnion(List<AvroType> branches) {
        this.branches = new ArrayList<>(branches);
    }

    @Override
    protected List<DataType<AvroInput>> getBranches() {
        return branches;
    }

    @Override
    protected int enterBranch(AvroInput input) throws IOException {
        return input.readIndex(branches.size());
    }

    @Override
    public void skip(AvroInput input) throws IOException {
        branches.get(enterBranch(input)).skip(input);
    }
}
