package io.eventd.formats.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import io.eventd.core.NameSuggester;
import io.eventd.core.bytes.ByteReader;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.formats.schema.InvalidSchemaException;
import io.eventd.formats.schema.RootType;
import io.eventd.formats.schema.WriterSchema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A parsed {@code .proto} file. In the wire format, a path of message indexes selects one of its messages. */
final class ProtobufSchema implements WriterSchema {
    private final ProtobufTypes types = new ProtobufTypes();
    private final Map<String, RootType<?>> typesByName = new LinkedHashMap<>();
    private final List<MessageNode> topLevelMessages;

    private record MessageNode(RootType<?> type, List<MessageNode> nested) {}

    private ProtobufSchema(FileDescriptor file) {
        topLevelMessages = createNodes(file.getMessageTypes());
    }

    /** See {@link ProtoFiles#parse}. */
    static ProtobufSchema parse(String name, String text, Map<String, String> imports) {
        return new ProtobufSchema(ProtoFiles.parse(name, text, imports));
    }

    @Override
    public RootType<?> selectType(ByteReader afterSchemaId) {
        RootType<?> type = findType(afterSchemaId);
        if (type == null) {
            throw new RejectedException(
                    RejectionReason.MALFORMED, "the message indexes after the schema id name no message of the schema");
        }
        return type;
    }

    @Override
    public List<RootType<?>> listTypes() {
        return topLevelMessages.stream().<RootType<?>>map(MessageNode::type).toList();
    }

    /** Consumes the message indexes. Returns null if this file has no message at that path. */
    @Nullable
    RootType<?> findType(ByteReader indexes) {
        int count = readIndex(indexes);
        List<MessageNode> candidates = topLevelMessages;
        RootType<?> type = null;
        // A count of 0 abbreviates the path [0].
        for (int depth = 0; depth < Math.max(1, count); depth++) {
            int index = count == 0 ? 0 : readIndex(indexes);
            type = index < candidates.size() ? candidates.get(index).type : null;
            candidates = type == null ? List.of() : candidates.get(index).nested;
        }
        return type;
    }

    /**
     * Returns the message whose name is {@code name}, with or without its package, or else the only top-level one.
     *
     * @throws InvalidSchemaException if that does not identify one message
     */
    RootType<?> findMessage(@Nullable String name) {
        if (name != null && typesByName.containsKey(name)) {
            return typesByName.get(name);
        }
        List<RootType<?>> matches = name == null
                ? listTypes()
                : typesByName.values().stream()
                        .filter(type -> ("." + type.getName()).endsWith(name.startsWith(".") ? name : "." + name))
                        .toList();
        if (matches.size() == 1) {
            return matches.getFirst();
        }
        if (typesByName.isEmpty()) {
            throw new InvalidSchemaException("it declares no message");
        }
        throw new InvalidSchemaException(
                matches.isEmpty() && name != null
                        ? "it has no message " + name + "; "
                                + NameSuggester.formatSuggestion(name, typesByName.keySet())
                        : "it has several messages; set message to one of "
                                + matches.stream().map(RootType::getName).collect(Collectors.joining(", ")));
    }

    private List<MessageNode> createNodes(List<Descriptor> messages) {
        List<MessageNode> nodes = new ArrayList<>();
        for (Descriptor message : messages) {
            if (!message.getOptions().getMapEntry()) {
                RootType<?> type =
                        new RootType<>(message.getFullName(), types.compileMessage(message), ProtobufInput::new);
                typesByName.put(type.getName(), type);
                nodes.add(new MessageNode(type, createNodes(message.getNestedTypes())));
            }
        }
        return nodes;
    }

    /** Reads a zigzag varint that is not negative and has at most four bytes. */
    private static int readIndex(ByteReader indexes) {
        int zigzag = 0;
        for (int shift = 0; shift < 28 && indexes.hasRemaining(); shift += 7) {
            int next = indexes.readByte();
            zigzag |= (next & 0x7F) << shift;
            if ((zigzag & 1) != 0) {
                break;
            }
            if (next < 0x80) {
                return zigzag >> 1;
            }
        }
        throw new RejectedException(
                RejectionReason.MALFORMED, "the message indexes after the schema id are truncated or corrupt");
    }
}
