package io.eventd.formats.protobuf;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import io.eventd.core.value.Value;
import io.eventd.formats.schema.Decimals;
import io.eventd.formats.schema.ScalarType;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;

/** A scalar or enum type. An enum number that the schema does not declare is read as that number. */
final class ProtobufScalar implements ScalarType<ProtobufInput> {
    private final FieldDescriptor.Type type;
    private final int[] enumNumbers;
    private final Value[] enumValues;

    ProtobufScalar(FieldDescriptor field) {
        type = field.getType();
        Map<Integer, Value> valuesByNumber = new TreeMap<>();
        if (type == FieldDescriptor.Type.ENUM) {
            boolean isNull = field.getEnumType().getFullName().equals("google.protobuf.NullValue");
            for (EnumValueDescriptor constant : field.getEnumType().getValues()) {
                valuesByNumber.putIfAbsent(
                        constant.getNumber(), isNull ? new Value() : new Value().setText(constant.getName()));
            }
        }
        enumNumbers =
                valuesByNumber.keySet().stream().mapToInt(Integer::intValue).toArray();
        enumValues = valuesByNumber.values().toArray(Value[]::new);
    }

    @Override
    public void read(ProtobufInput input, Value out) {
        long bits = input.getBits();
        int lowBits = (int) bits;
        switch (type) {
            case BOOL -> out.setBoolean(bits != 0);
            case INT32, SFIXED32 -> out.setLong(lowBits);
            case UINT32, FIXED32 -> out.setLong(Integer.toUnsignedLong(lowBits));
            case SINT32 -> out.setLong(CodedInputStream.decodeZigZag32(lowBits));
            case INT64, SFIXED64 -> out.setLong(bits);
            case UINT64, FIXED64 -> Decimals.convertUnsigned(bits, out);
            case SINT64 -> out.setLong(CodedInputStream.decodeZigZag64(bits));
            case FLOAT -> input.getFloatConverter().convertFloat(Float.intBitsToFloat(lowBits), out);
            case DOUBLE -> input.getFloatConverter().convertDouble(Double.longBitsToDouble(bits), out);
            case STRING -> input.copyText(input.getRangeStart(), input.getRangeEnd(), out);
            case BYTES -> input.copyBase64(input.getRangeStart(), input.getRangeEnd(), out);
            case ENUM -> convertEnum(lowBits, out);
            case MESSAGE, GROUP -> throw new IllegalStateException("The type " + type + " is not a scalar.");
        }
    }

    private void convertEnum(int number, Value out) {
        int index = Arrays.binarySearch(enumNumbers, number);
        if (index < 0) {
            out.setLong(number);
        } else {
            out.set(enumValues[index]);
        }
    }
}
