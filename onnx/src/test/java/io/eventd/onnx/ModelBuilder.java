package io.eventd.onnx;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import java.util.List;
import java.util.stream.LongStream;

/** Builds ONNX files. The numbers are the field numbers of onnx.proto. */
final class ModelBuilder {
    static final int FLOAT = 1;
    static final int INT64 = 7;
    static final int STRING = 8;
    static final int DOUBLE = 11;
    static final long DYNAMIC = -1;

    private static final String ML_DOMAIN = "ai.onnx.ml";

    private final Message graph = new Message().add(2, "test");

    static final class Message {
        private final UnknownFieldSet.Builder fields = UnknownFieldSet.newBuilder();

        /** Adds one occurrence of a field for each value. */
        Message add(int fieldNumber, Object... values) {
            for (Object value : values) {
                UnknownFieldSet.Field.Builder field = UnknownFieldSet.Field.newBuilder();
                switch (value) {
                    case Float number -> field.addFixed32(Float.floatToIntBits(number));
                    case Number number -> field.addVarint(number.longValue());
                    case Message message ->
                        field.addLengthDelimited(message.fields.build().toByteString());
                    default -> field.addLengthDelimited(ByteString.copyFromUtf8(value.toString()));
                }
                fields.mergeField(fieldNumber, field.build());
            }
            return this;
        }
    }

    static Message createTensorType(int elementType, long... shape) {
        Object[] dimensions = LongStream.of(shape)
                .mapToObj(size -> size == DYNAMIC ? new Message() : new Message().add(1, size))
                .toArray();
        return new Message().add(1, new Message().add(1, elementType).add(2, new Message().add(1, dimensions)));
    }

    /** The output type of ZipMap: a sequence of maps from a label to a float. */
    static Message createZipMapType(int labelType) {
        Message map = new Message().add(1, labelType).add(2, createTensorType(FLOAT));
        return new Message().add(4, new Message().add(1, new Message().add(5, map)));
    }

    /** Creates an attribute with a list of floats, integers or strings. */
    static Message createListAttribute(String name, Object... values) {
        int type = switch (values[0]) {
            case Float number -> 6;
            case Number number -> 7;
            default -> 8;
        };
        return new Message().add(1, name).add(20, type).add(type + 1, values);
    }

    ModelBuilder addInput(String name, Message type) {
        graph.add(11, new Message().add(1, name).add(2, type));
        return this;
    }

    ModelBuilder addOutput(String name, Message type) {
        graph.add(12, new Message().add(1, name).add(2, type));
        return this;
    }

    /** Adds a matrix with one column. */
    ModelBuilder addWeights(String name, Float... weights) {
        graph.add(5, createColumn(name, weights.length).add(4, (Object[]) weights));
        return this;
    }

    ModelBuilder addExternalWeights(String name, int rowCount, String fileName) {
        graph.add(
                5,
                createColumn(name, rowCount)
                        .add(13, new Message().add(1, "location").add(2, fileName))
                        .add(14, 1));
        return this;
    }

    ModelBuilder addNode(String operator, List<String> inputs, List<String> outputs, Message... attributes) {
        graph.add(
                1,
                new Message()
                        .add(1, inputs.toArray())
                        .add(2, outputs.toArray())
                        .add(4, operator)
                        .add(5, (Object[]) attributes)
                        .add(7, List.of("LinearClassifier", "ZipMap").contains(operator) ? ML_DOMAIN : ""));
        return this;
    }

    byte[] build() {
        return new Message()
                .add(1, 8)
                .add(7, graph)
                .add(
                        8,
                        new Message().add(2, 17),
                        new Message().add(1, ML_DOMAIN).add(2, 1))
                .fields
                .build()
                .toByteArray();
    }

    private static Message createColumn(String name, int rowCount) {
        return new Message().add(1, rowCount, 1).add(2, FLOAT).add(8, name);
    }
}
