package io.eventd.formats.protobuf;

import io.eventd.core.value.Value;
import io.eventd.formats.schema.DataType;
import io.eventd.formats.schema.ScalarType;
import io.eventd.formats.schema.UnionType;
import java.util.List;

/** The type of a field with presence: its value, or {@code absentValue} if it does not occur. */
final class ProtobufOptional extends UnionType<ProtobufInput> {
    private final List<DataType<ProtobufInput>> branches;

    ProtobufOptional(DataType<ProtobufInput> type, Value absentValue) {
        ScalarType<ProtobufInput> absentType = (input, out) -> out.set(absentValue);
        branches = List.of(absentType, type);
    }

    @Override
    protected List<DataType<ProtobufInput>> getBranches() {
        return branches;
    }

    @Override
    protected int enterBranch(ProtobufInput input) {
        return input.getSelectedCount() == 0 ? 0 : 1;
    }
}
