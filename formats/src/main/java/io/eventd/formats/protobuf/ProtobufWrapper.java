package io.eventd.formats.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import io.eventd.formats.schema.DataType;
import io.eventd.formats.schema.UnionType;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A well-known message that stands for the value of its only field, or of the member of its oneof that is set: the
 * wrappers, {@code Struct}, {@code ListValue} and {@code Value}.
 */
final class ProtobufWrapper extends UnionType<ProtobufInput> {
    private final List<FieldDescriptor> fields;
    private final ProtobufTypes types;
    private final MessageLayout layout;
    private @Nullable List<DataType<ProtobufInput>> branches;

    ProtobufWrapper(Descriptor descriptor, ProtobufTypes types) {
        this.fields = descriptor.getFields();
        this.types = types;
        this.layout = new MessageLayout(fields);
    }

    @Override
    protected List<DataType<ProtobufInput>> getBranches() {
        if (branches == null) {
            branches = fields.stream().map(types::compileField).toList();
        }
        return branches;
    }

    @Override
    protected int enterBranch(ProtobufInput input) throws IOException {
        int frame = input.openMessage(layout);
        int slot = fields.size();
        do {
            input.selectField(frame, --slot);
        } while (slot > 0 && input.getSelectedCount() == 0);
        return slot;
    }

    @Override
    protected void leaveBranch(ProtobufInput input) {
        input.closeMessage();
    }
}
