package io.eventd.onnx;

import ai.onnxruntime.NodeInfo;
import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.TensorInfo;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Set;

/**
 * One input tensor of a model, which takes consecutive values of a row. The first of several dimensions is the batch.
 * If an export has fixed its size, every row of the batch gets the same values.
 */
final class ModelInput {
    private static final Set<OnnxJavaType> SUPPORTED_TYPES =
            Set.of(OnnxJavaType.FLOAT, OnnxJavaType.DOUBLE, OnnxJavaType.INT32, OnnxJavaType.INT64);
    private static final int MAX_ELEMENT_COUNT = 1 << 20;

    private final String name;
    private final OnnxJavaType type;
    private final long[] shape;
    private final boolean variableLength;
    private final int batchSize;
    private final int valueCount;

    /** @param onlyInput true if the model has no other input, so that a dynamic last dimension takes the whole row */
    ModelInput(NodeInfo node, boolean onlyInput) {
        name = node.getName();
        if (!(node.getInfo() instanceof TensorInfo tensor) || !SUPPORTED_TYPES.contains(tensor.type)) {
            throw new IllegalArgumentException(
                    "the model's input " + name + " is not a tensor of float, double, int32 or int64");
        }
        type = tensor.type;
        long[] declaredShape = tensor.getShape();
        variableLength = onlyInput && declaredShape.length > 0 && declaredShape[declaredShape.length - 1] < 0;
        shape = Arrays.stream(declaredShape).map(size -> Math.max(size, 1)).toArray();
        double elementCount = Arrays.stream(shape).asDoubleStream().reduce(1, (product, size) -> product * size);
        if (elementCount > MAX_ELEMENT_COUNT) {
            throw new IllegalArgumentException(
                    "the model's input " + name + " has more than " + MAX_ELEMENT_COUNT + " elements");
        }
        batchSize = shape.length > 1 ? (int) shape[0] : 1;
        valueCount = (int) elementCount / batchSize;
    }

    String getName() {
        return name;
    }

    /** Returns true if the input takes any number of values. */
    boolean isVariableLength() {
        return variableLength && valueCount == 1;
    }

    int getValueCount() {
        return valueCount;
    }

    OnnxTensor createTensor(OrtEnvironment environment, float[] row, int start) throws OrtException {
        int length = valueCount;
        long[] tensorShape = shape;
        if (isVariableLength()) {
            length = row.length;
            tensorShape = shape.clone();
            tensorShape[shape.length - 1] = length;
        }
        ByteBuffer data =
                ByteBuffer.allocateDirect(batchSize * length * type.size).order(ByteOrder.nativeOrder());
        for (int index = 0; index < batchSize * length; index++) {
            float value = row[start + index % length];
            switch (type) {
                case DOUBLE -> data.putDouble(value);
                case INT32 -> data.putInt((int) value);
                case INT64 -> data.putLong((long) value);
                default -> data.putFloat(value);
            }
        }
        data.flip();
        return switch (type) {
            case DOUBLE -> OnnxTensor.createTensor(environment, data.asDoubleBuffer(), tensorShape);
            case INT32 -> OnnxTensor.createTensor(environment, data.asIntBuffer(), tensorShape);
            case INT64 -> OnnxTensor.createTensor(environment, data.asLongBuffer(), tensorShape);
            default -> OnnxTensor.createTensor(environment, data.asFloatBuffer(), tensorShape);
        };
    }
}
