package io.eventd.formats.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DynamicMessage;
import io.eventd.core.result.RejectedException;
import io.eventd.core.value.Value;
import io.eventd.formats.schema.DataType;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Compiles descriptors into types, once for each message. Not thread-safe. */
final class ProtobufTypes {
    private static final Pattern WRAPPER_NAME = Pattern.compile("google\\.protobuf\\.(\\w*Value|Struct)");

    private final Map<Descriptor, DataType<ProtobufInput>> messages = new HashMap<>();

    DataType<ProtobufInput> compileMessage(Descriptor message) {
        return messages.computeIfAbsent(message, this::createMessageType);
    }

    DataType<ProtobufInput> compileField(FieldDescriptor field) {
        if (field.isMapField()) {
            List<FieldDescriptor> keyAndValue = field.getMessageType().getFields();
            return new ProtobufMap(
                    new MessageLayout(keyAndValue), compileValue(keyAndValue.get(0)), compileValue(keyAndValue.get(1)));
        }
        DataType<ProtobufInput> type = compileValue(field);
        if (field.isRepeated()) {
            return new ProtobufArray(type);
        }
        return field.hasPresence() ? new ProtobufOptional(type, readDeclaredDefault(field, type)) : type;
    }

    private DataType<ProtobufInput> compileValue(FieldDescriptor field) {
        return field.getJavaType() == FieldDescriptor.JavaType.MESSAGE
                ? compileMessage(field.getMessageType())
                : new ProtobufScalar(field);
    }

    private DataType<ProtobufInput> createMessageType(Descriptor message) {
        // The conversions rely on the fields of the built-in definitions.
        String name = ProtoFiles.isBuiltIn(message.getFile()) ? message.getFullName() : "";
        return switch (name) {
            case "google.protobuf.Timestamp" -> new WellKnownScalar(message, WellKnownScalar::convertTimestamp);
            case "google.protobuf.Duration" -> new WellKnownScalar(message, WellKnownScalar::convertDuration);
            case "google.type.Date" -> new WellKnownScalar(message, WellKnownScalar::convertDate);
            case "google.type.TimeOfDay" -> new WellKnownScalar(message, WellKnownScalar::convertTimeOfDay);
            case "google.type.Decimal" -> new WellKnownScalar(message, WellKnownScalar::convertTextDecimal);
            case "confluent.type.Decimal" -> new WellKnownScalar(message, WellKnownScalar::convertBinaryDecimal);
            case "google.type.Money" ->
                new ProtobufMessage(
                        message, this, Map.of("amount", new WellKnownScalar(message, WellKnownScalar::convertMoney)));
            default ->
                WRAPPER_NAME.matcher(name).matches() && !name.endsWith("EnumValue")
                        ? new ProtobufWrapper(message, this)
                        : new ProtobufMessage(message, this, Map.of());
        };
    }

    /** Returns null unless a proto2 field outside a oneof has the option {@code default}. */
    private static Value readDeclaredDefault(FieldDescriptor field, DataType<ProtobufInput> type) {
        Value value = new Value();
        if (!field.hasDefaultValue() || field.getContainingOneof() != null) {
            return value;
        }
        // Decoding an encoded default converts it exactly as a value of the field is converted.
        byte[] message = DynamicMessage.newBuilder(field.getContainingType())
                .setField(field, field.getDefaultValue())
                .buildPartial()
                .toByteArray();
        ProtobufInput input = new ProtobufInput();
        input.begin(message, 0, message.length);
        try {
            input.selectField(input.openMessage(new MessageLayout(List.of(field))), 0);
            type.read(input, value);
        } catch (IOException | RejectedException e) {
            // A default that no value can hold, such as 1e300, marks the field as unset.
            value.setNull();
        }
        return value;
    }
}
