package io.eventd.formats.protobuf;

import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fields of a message that a scan records. Slot {@code i} of a frame belongs to the {@code i}-th of them. */
final class MessageLayout {
    private static final int MAX_TABLE_FIELD_NUMBER = 255;

    /**
     * @param keepsAllOccurrences whether occurrences are elements or are merged; otherwise the last one counts
     * @param oneofSlot the slot that records which member of the field's oneof is set, or -1
     */
    record FieldSlot(
            String name, int slot, int wireType, boolean isPackable, boolean keepsAllOccurrences, int oneofSlot) {}

    private final Map<Integer, FieldSlot> fieldsByNumber = new HashMap<>();
    private final @Nullable FieldSlot[] lowFieldsByNumber;
    private final int slotCount;

    MessageLayout(List<FieldDescriptor> readFields) {
        List<OneofDescriptor> oneofs = readFields.stream()
                .map(FieldDescriptor::getRealContainingOneof)
                .filter(Objects::nonNull)
                .distinct()
                .toList();
        // The other members of a oneof are recorded too, because each of them clears the member that is read.
        List<FieldDescriptor> fields = Stream.concat(
                        readFields.stream(), oneofs.stream().flatMap(oneof -> oneof.getFields().stream()))
                .distinct()
                .toList();
        for (int slot = 0; slot < fields.size(); slot++) {
            FieldDescriptor field = fields.get(slot);
            OneofDescriptor oneof = field.getRealContainingOneof();
            fieldsByNumber.put(
                    field.getNumber(),
                    new FieldSlot(
                            field.getName(),
                            slot,
                            field.getLiteType().getWireType(),
                            field.isPackable(),
                            field.isRepeated() || field.getJavaType() == FieldDescriptor.JavaType.MESSAGE,
                            oneof == null ? -1 : fields.size() + oneofs.indexOf(oneof)));
        }
        slotCount = fields.size() + oneofs.size();
        lowFieldsByNumber = new FieldSlot[MAX_TABLE_FIELD_NUMBER + 1];
        Arrays.setAll(lowFieldsByNumber, fieldsByNumber::get);
    }

    int getSlotCount() {
        return slotCount;
    }

    @Nullable
    FieldSlot findField(int number) {
        return number <= MAX_TABLE_FIELD_NUMBER ? lowFieldsByNumber[number] : fieldsByNumber.get(number);
    }
}
