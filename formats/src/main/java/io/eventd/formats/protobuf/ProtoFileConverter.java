package io.eventd.formats.protobuf;

import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.EnumDescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.squareup.wire.Syntax;
import com.squareup.wire.schema.Field;
import com.squareup.wire.schema.internal.parser.EnumElement;
import com.squareup.wire.schema.internal.parser.FieldElement;
import com.squareup.wire.schema.internal.parser.GroupElement;
import com.squareup.wire.schema.internal.parser.MessageElement;
import com.squareup.wire.schema.internal.parser.ProtoFileElement;
import com.squareup.wire.schema.internal.parser.TypeElement;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts the syntax tree of a {@code .proto} file to a descriptor, which protobuf-java then links and validates. */
final class ProtoFileConverter {
    private static final Pattern MAP_TYPE = Pattern.compile("map<\\s*(\\S+?)\\s*,\\s*(\\S+?)\\s*>");
    private static final Pattern SCALAR_TYPE =
            Pattern.compile("double|float|bool|string|bytes|([us]?int|s?fixed)(32|64)");

    private final boolean isProto3;

    private ProtoFileConverter(boolean isProto3) {
        this.isProto3 = isProto3;
    }

    /** Omits imports, services, extensions and every option but {@code default}. */
    static FileDescriptorProto.Builder convertFile(String name, ProtoFileElement file) {
        boolean isProto3 = file.getSyntax() == Syntax.PROTO_3;
        ProtoFileConverter converter = new ProtoFileConverter(isProto3);
        FileDescriptorProto.Builder result =
                FileDescriptorProto.newBuilder().setName(name).setSyntax(isProto3 ? "proto3" : "proto2");
        if (file.getPackageName() != null) {
            result.setPackage(file.getPackageName());
        }
        converter.convertTypes(file.getTypes(), result::addMessageType, result::addEnumType);
        return result;
    }

    private void convertTypes(
            List<TypeElement> types, Consumer<DescriptorProto> addMessage, Consumer<EnumDescriptorProto> addEnum) {
        for (TypeElement type : types) {
            if (type instanceof MessageElement message) {
                addMessage.accept(convertMessage(message));
            } else if (type instanceof EnumElement enumType) {
                EnumDescriptorProto.Builder result =
                        EnumDescriptorProto.newBuilder().setName(enumType.getName());
                enumType.getConstants()
                        .forEach(constant -> result.addValueBuilder()
                                .setName(constant.getName())
                                .setNumber(constant.getTag()));
                addEnum.accept(result.build());
            }
        }
    }

    /** The types of map entries and groups follow the declared types, so that message indexes count only those. */
    private DescriptorProto convertMessage(MessageElement message) {
        DescriptorProto.Builder result = DescriptorProto.newBuilder().setName(message.getName());
        convertTypes(message.getNestedTypes(), result::addNestedType, result::addEnumType);
        message.getOneOfs().forEach(oneof -> result.addOneofDeclBuilder().setName(oneof.getName()));
        message.getFields().forEach(field -> addField(result, field));
        message.getGroups().forEach(group -> addGroup(result, group));
        for (int index = 0; index < message.getOneOfs().size(); index++) {
            for (FieldElement field : message.getOneOfs().get(index).getFields()) {
                addField(result, field).setOneofIndex(index);
            }
            for (GroupElement group : message.getOneOfs().get(index).getGroups()) {
                addGroup(result, group).setOneofIndex(index);
            }
        }
        return result.build();
    }

    private FieldDescriptorProto.Builder addField(DescriptorProto.Builder message, FieldElement field) {
        FieldDescriptorProto.Builder result = addField(message, field.getName(), field.getTag(), field.getLabel());
        Matcher map = MAP_TYPE.matcher(field.getType());
        if (map.matches()) {
            DescriptorProto.Builder entry = message.addNestedTypeBuilder().setName(field.getName() + "_MapEntry");
            entry.getOptionsBuilder().setMapEntry(true);
            setType(addField(entry, "key", 1, null), map.group(1));
            setType(addField(entry, "value", 2, null), map.group(2));
            return result.setLabel(FieldDescriptorProto.Label.LABEL_REPEATED).setTypeName(entry.getName());
        }
        setType(result, field.getType());
        if (isProto3 && field.getLabel() == Field.Label.OPTIONAL) {
            result.setProto3Optional(true).setOneofIndex(message.getOneofDeclCount());
            message.addOneofDeclBuilder().setName("_" + field.getName() + "_presence");
        }
        if (field.getDefaultValue() != null) {
            result.setDefaultValue(field.getDefaultValue());
        }
        return result;
    }

    private FieldDescriptorProto.Builder addGroup(DescriptorProto.Builder message, GroupElement group) {
        DescriptorProto.Builder groupType = message.addNestedTypeBuilder().setName(group.getName());
        group.getFields().forEach(field -> addField(groupType, field));
        return addField(message, group.getName().toLowerCase(Locale.ROOT), group.getTag(), group.getLabel())
                .setType(FieldDescriptorProto.Type.TYPE_GROUP)
                .setTypeName(group.getName());
    }

    private static FieldDescriptorProto.Builder addField(
            DescriptorProto.Builder message, String name, int number, Field.@Nullable Label label) {
        return message.addFieldBuilder()
                .setName(name)
                .setNumber(number)
                .setLabel(
                        label == Field.Label.REPEATED
                                ? FieldDescriptorProto.Label.LABEL_REPEATED
                                : FieldDescriptorProto.Label.LABEL_OPTIONAL);
    }

    private static void setType(FieldDescriptorProto.Builder field, String type) {
        if (SCALAR_TYPE.matcher(type).matches()) {
            field.setType(FieldDescriptorProto.Type.valueOf("TYPE_" + type.toUpperCase(Locale.ROOT)));
        } else {
            field.setTypeName(type);
        }
    }
}
