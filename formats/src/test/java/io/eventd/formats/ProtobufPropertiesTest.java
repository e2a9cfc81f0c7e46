package io.eventd.formats;

import static io.eventd.formats.BinaryFixtures.createProtobufDecoder;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.EnumDescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.UnknownFieldSet;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** For random schemas and messages, the decoded fields equal those from DynamicMessage. */
class ProtobufPropertiesTest {
    private static final int MESSAGE_COUNT = 3;
    private static final List<String> SCALAR_TYPES = List.of(
            "string bytes bool float double int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64"
                    .split(" "));

    @Property(tries = 400, seed = "1")
    void fieldsEqualThoseOfDynamicMessage(@ForAll long seed) throws Exception {
        Random random = new Random(seed);
        RandomSchema schema = new RandomSchema(random);
        Descriptor root = FileDescriptor.buildFrom(schema.file.build(), new FileDescriptor[0])
                .findMessageTypeByName("M0");
        List<ByteString> payloads = new ArrayList<>();
        for (int index = 0; index < 4; index++) {
            // Concatenated messages are merged.
            payloads.add(ByteString.copyFrom(
                    Stream.generate(() -> createMessage(root, random, 0).toByteString())
                            .limit(random.nextInt(1, 4))
                            .toList()));
        }
        String[] paths = ReferenceValues.selectPaths(
                convertMessage(DynamicMessage.parseFrom(root, payloads.getFirst())), random);
        DecoderFixture decoder = createProtobufDecoder(schema.text.toString(), "M0", paths);

        for (ByteString payload : payloads) {
            assertThat(decoder.decode(payload.toByteArray(), null))
                    .as("%s of %s", List.of(paths), schema.text)
                    .isEqualTo(ReferenceValues.formatFields(
                            convertMessage(DynamicMessage.parseFrom(root, payload)), paths));
        }
    }

    /** The text of a schema and its descriptor, which is built without eventd's parser. */
    private static final class RandomSchema {
        final StringBuilder text = new StringBuilder();
        final FileDescriptorProto.Builder file = FileDescriptorProto.newBuilder();
        private final Random random;
        private final boolean isProto3;

        RandomSchema(Random random) {
            this.random = random;
            isProto3 = random.nextBoolean();
            file.setName("test.proto").setSyntax(isProto3 ? "proto3" : "proto2");
            text.append("syntax = \"" + file.getSyntax() + "\"; enum E { A = 0; B = 7; C = -1; }\n");
            EnumDescriptorProto.Builder enumType = file.addEnumTypeBuilder().setName("E");
            enumType.addValueBuilder().setName("A").setNumber(0);
            enumType.addValueBuilder().setName("B").setNumber(7);
            enumType.addValueBuilder().setName("C").setNumber(-1);
            for (int index = 0; index < MESSAGE_COUNT; index++) {
                addMessage(file.addMessageTypeBuilder().setName("M" + index));
            }
        }

        private void addMessage(DescriptorProto.Builder message) {
            text.append("message " + message.getName() + " {\n");
            message.addOneofDeclBuilder().setName("choice");
            int number = 1;
            for (; number <= 5; number++) {
                addField(message, number == 5 ? 70_000 : number);
            }
            text.append("oneof choice {\n");
            for (; number <= 8; number++) {
                addPlainField(message, "", number).setOneofIndex(0);
            }
            text.append("}}\n");
        }

        private void addField(DescriptorProto.Builder message, int number) {
            int kind = random.nextInt(8);
            if (kind == 0) {
                DescriptorProto.Builder entry = message.addNestedTypeBuilder().setName("F" + number + "Entry");
                entry.getOptionsBuilder().setMapEntry(true);
                String keyType = random.nextBoolean() ? "string" : "sint32";
                String valueType = selectType();
                createField(entry, "key", 1, keyType);
                createField(entry, "value", 2, valueType);
                createField(message, "f" + number, number, entry.getName())
                        .setLabel(FieldDescriptorProto.Label.LABEL_REPEATED);
                text.append("map<" + keyType + ", " + valueType + "> f" + number + " = " + number + ";\n");
            } else if (kind == 1 && !isProto3) {
                DescriptorProto.Builder group = message.addNestedTypeBuilder().setName("G" + number);
                createField(message, "g" + number, number, group.getName())
                        .setType(FieldDescriptorProto.Type.TYPE_GROUP);
                text.append("optional group G" + number + " = " + number + " {\n");
                addPlainField(group, "optional", 1);
                text.append("}\n");
            } else if (kind <= 3) {
                FieldDescriptorProto.Builder field = addPlainField(message, "repeated", number);
                field.setLabel(FieldDescriptorProto.Label.LABEL_REPEATED);
                if (field.hasType() && !field.getType().name().matches(".*(STRING|BYTES)")) {
                    field.getOptionsBuilder().setPacked(random.nextBoolean());
                }
            } else if (kind == 4 && isProto3) {
                addPlainField(message, "optional", number)
                        .setProto3Optional(true)
                        .setOneofIndex(message.getOneofDeclCount());
                message.addOneofDeclBuilder().setName("_f" + number);
            } else {
                addPlainField(message, isProto3 ? "" : "optional", number);
            }
        }

        private FieldDescriptorProto.Builder addPlainField(DescriptorProto.Builder message, String label, int number) {
            String type = selectType();
            text.append(label + " " + type + " f" + number + " = " + number + ";\n");
            return createField(message, "f" + number, number, type);
        }

        private String selectType() {
            return switch (random.nextInt(8)) {
                case 0 -> "E";
                case 1, 2 -> "M" + random.nextInt(MESSAGE_COUNT);
                default -> SCALAR_TYPES.get(random.nextInt(SCALAR_TYPES.size()));
            };
        }

        private static FieldDescriptorProto.Builder createField(
                DescriptorProto.Builder message, String name, int number, String type) {
            FieldDescriptorProto.Builder field =
                    message.addFieldBuilder().setName(name).setNumber(number);
            return SCALAR_TYPES.contains(type)
                    ? field.setType(FieldDescriptorProto.Type.valueOf("TYPE_" + type.toUpperCase(Locale.ROOT)))
                    : field.setTypeName(type);
        }
    }

    private static DynamicMessage createMessage(Descriptor type, Random random, int depth) {
        DynamicMessage.Builder message = DynamicMessage.newBuilder(type);
        for (FieldDescriptor field : type.getFields()) {
            int count = random.nextInt(4 + 3 * depth) < 2 && depth < 5 ? random.nextInt(1, 4) : 0;
            for (int index = 0; index < count && field.isRepeated(); index++) {
                message.addRepeatedField(field, createValue(field, random, depth));
            }
            if (count > 0 && !field.isRepeated()) {
                message.setField(field, createValue(field, random, depth));
            }
        }
        if (random.nextInt(4) == 0) {
            UnknownFieldSet.Field.Builder unknown =
                    UnknownFieldSet.Field.newBuilder().addVarint(-1).addFixed32(1);
            unknown.addGroup(
                    UnknownFieldSet.newBuilder().addField(1, unknown.build()).build());
            message.setUnknownFields(
                    UnknownFieldSet.newBuilder().addField(99, unknown.build()).build());
        }
        return message.build();
    }

    private static Object createValue(FieldDescriptor field, Random random, int depth) {
        return switch (field.getJavaType()) {
            case BOOLEAN -> random.nextBoolean();
            case INT -> (int) ReferenceValues.createLong(random);
            case LONG -> ReferenceValues.createLong(random);
            case FLOAT -> (float) ReferenceValues.createDouble(random);
            case DOUBLE -> ReferenceValues.createDouble(random);
            case STRING -> ReferenceValues.createText(random);
            case BYTE_STRING -> ByteString.copyFromUtf8(ReferenceValues.createText(random));
            case ENUM -> field.getEnumType().getValues().get(random.nextInt(3));
            case MESSAGE -> createMessage(field.getMessageType(), random, depth + 1);
        };
    }

    private static Map<String, Object> convertMessage(DynamicMessage message) {
        Map<String, Object> object = new LinkedHashMap<>();
        message.getDescriptorForType().getFields().stream()
                .sorted(Comparator.comparingInt(FieldDescriptor::getNumber))
                .forEach(field -> object.put(field.getName(), convertField(message, field)));
        return object;
    }

    private static Object convertField(DynamicMessage message, FieldDescriptor field) {
        if (!field.isRepeated()) {
            return field.hasPresence() && !message.hasField(field)
                    ? null
                    : convertValue(field, message.getField(field));
        }
        List<?> elements = (List<?>) message.getField(field);
        if (!field.isMapField()) {
            return elements.stream()
                    .map(element -> convertValue(field, element))
                    .toList();
        }
        Map<String, Object> map = new TreeMap<>();
        FieldDescriptor key = field.getMessageType().findFieldByNumber(1);
        FieldDescriptor value = field.getMessageType().findFieldByNumber(2);
        for (Object element : elements) {
            DynamicMessage entry = (DynamicMessage) element;
            map.put(entry.getField(key).toString(), convertValue(value, entry.getField(value)));
        }
        return map;
    }

    private static Object convertValue(FieldDescriptor field, Object value) {
        boolean isUnsigned = field.getType().name().matches("(UINT|FIXED).*");
        return switch (value) {
            case Integer bits when isUnsigned -> new BigDecimal(Integer.toUnsignedString(bits));
            case Long bits when isUnsigned -> new BigDecimal(Long.toUnsignedString(bits));
            case Number number -> ReferenceValues.toDecimal(number);
            case ByteString bytes -> Base64.getEncoder().encodeToString(bytes.toByteArray());
            case EnumValueDescriptor constant -> constant.getName();
            case DynamicMessage message -> convertMessage(message);
            default -> value;
        };
    }
}
