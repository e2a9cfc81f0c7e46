package io.eventd.formats.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import io.eventd.core.event.FieldPath;
import io.eventd.core.json.FieldPathTrie;
import io.eventd.formats.schema.DataType;
import io.eventd.formats.schema.JsonValueWriter;
import io.eventd.formats.schema.Projection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.SerializableString;
import tools.jackson.core.io.SerializedString;

/** A message or group type. Its fields are compiled on first use, because they may refer to the message itself. */
final class ProtobufMessage implements DataType<ProtobufInput> {
    /** The slot of a member that is computed from the whole message. */
    private static final int COMPUTED = -1;

    private final Descriptor descriptor;
    private final ProtobufTypes types;
    private final Map<String, DataType<ProtobufInput>> computedFields;
    private @Nullable Members allMembers;

    private record Member(SerializableString name, int slot, DataType<ProtobufInput> type) {
        void select(ProtobufInput input, int frame, long messageMark) {
            if (slot == COMPUTED) {
                input.reset(messageMark);
            } else {
                input.selectField(frame, slot);
            }
        }
    }

    private record Members(MessageLayout layout, List<Member> list) {}

    ProtobufMessage(Descriptor descriptor, ProtobufTypes types, Map<String, DataType<ProtobufInput>> computedFields) {
        this.descriptor = descriptor;
        this.types = types;
        this.computedFields = computedFields;
    }

    @Override
    public void writeJson(ProtobufInput input, JsonValueWriter json) throws IOException {
        Members members = getAllMembers();
        long mark = input.mark();
        int frame = input.openMessage(members.layout);
        json.getGenerator().writeStartObject();
        for (int index = 0; index < members.list.size(); index++) {
            Member member = members.list.get(index);
            json.getGenerator().writeName(member.name);
            member.select(input, frame, mark);
            member.type.writeJson(input, json);
        }
        json.getGenerator().writeEndObject();
        input.closeMessage();
    }

    @Override
    public Projection<ProtobufInput> compileChildren(FieldPathTrie node) {
        Members members = compileMembers(name -> node.findProperty(name) != null);
        List<Projection<ProtobufInput>> projections = members.list.stream()
                .map(member -> Projection.compile(
                        member.type, Objects.requireNonNull(node.findProperty(member.name.getValue()))))
                .toList();
        return (input, event) -> {
            long mark = input.mark();
            int frame = input.openMessage(members.layout);
            for (int index = 0; index < projections.size(); index++) {
                members.list.get(index).select(input, frame, mark);
                projections.get(index).read(input, event);
            }
            input.closeMessage();
        };
    }

    @Override
    public List<DataType<ProtobufInput>> findChildren(FieldPath.Segment segment) {
        return getAllMembers().list.stream()
                .filter(member -> segment.equals(new FieldPath.Name(member.name.getValue())))
                .map(Member::type)
                .toList();
    }

    @Override
    public List<FieldPath.Segment> listSegments() {
        return getAllMembers().list.stream()
                .<FieldPath.Segment>map(member -> new FieldPath.Name(member.name.getValue()))
                .toList();
    }

    private Members getAllMembers() {
        if (allMembers == null) {
            allMembers = compileMembers(name -> true);
        }
        return allMembers;
    }

    private Members compileMembers(Predicate<String> isRead) {
        List<FieldDescriptor> fields = descriptor.getFields().stream()
                .filter(field -> isRead.test(field.getName()))
                .sorted(Comparator.comparingInt(FieldDescriptor::getNumber))
                .toList();
        List<Member> members = new ArrayList<>();
        for (FieldDescriptor field : fields) {
            members.add(new Member(new SerializedString(field.getName()), members.size(), types.compileField(field)));
        }
        computedFields.forEach((name, type) -> {
            if (isRead.test(name)) {
                members.add(new Member(new SerializedString(name), COMPUTED, type));
            }
        });
        return new Members(new MessageLayout(fields), members);
    }
}
