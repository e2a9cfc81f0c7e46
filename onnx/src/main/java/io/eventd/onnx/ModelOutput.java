package io.eventd.onnx;

import ai.onnxruntime.MapInfo;
import ai.onnxruntime.NodeInfo;
import ai.onnxruntime.OnnxJavaType;
import ai.onnxruntime.OnnxMap;
import ai.onnxruntime.OnnxSequence;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.SequenceInfo;
import ai.onnxruntime.TensorInfo;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;

/** Finds the last number of a tensor, of a map, or of a sequence of either. */
final class ModelOutput {
    private static final Set<OnnxJavaType> SUPPORTED_TYPES =
            Set.of(OnnxJavaType.FLOAT, OnnxJavaType.DOUBLE, OnnxJavaType.INT32, OnnxJavaType.INT64, OnnxJavaType.BOOL);

    private ModelOutput() {}

    static void requireNumeric(NodeInfo output) {
        OnnxJavaType type = switch (output.getInfo()) {
            case TensorInfo tensor -> tensor.type;
            case MapInfo map -> map.valueType;
            case SequenceInfo sequence -> sequence.sequenceOfMaps ? sequence.mapInfo.valueType : sequence.sequenceType;
            default -> OnnxJavaType.UNKNOWN;
        };
        if (!SUPPORTED_TYPES.contains(type)) {
            throw new IllegalArgumentException("the model's last output, " + output.getName()
                    + ", does not hold float, double, int32, int64 or bool values");
        }
    }

    /** Returns NaN if the output is empty. */
    static double readLastNumber(OnnxValue output) throws OrtException {
        return switch (output) {
            case OnnxTensor tensor -> readLastElement(tensor);
            case OnnxSequence sequence -> readLastElement(sequence);
            // scikit-learn's ZipMap has each class's probability under its label, and its classes are sorted.
            case OnnxMap map ->
                map.size() == 0
                        ? Double.NaN
                        : ((Number) new TreeMap<Object, Object>(map.getValue())
                                        .lastEntry()
                                        .getValue())
                                .doubleValue();
            default -> Double.NaN;
        };
    }

    /** The elements are copies in native memory, which closing the sequence does not free. */
    private static double readLastElement(OnnxSequence sequence) throws OrtException {
        List<? extends OnnxValue> elements = sequence.getValue();
        try {
            return elements.isEmpty() ? Double.NaN : readLastNumber(elements.getLast());
        } finally {
            OnnxValue.close(elements);
        }
    }

    private static double readLastElement(OnnxTensor tensor) {
        if (tensor.getInfo().getNumElements() == 0) {
            return Double.NaN;
        }
        OnnxJavaType type = tensor.getInfo().type;
        ByteBuffer data = tensor.getByteBuffer().order(ByteOrder.nativeOrder());
        int index = data.limit() - type.size;
        return switch (type) {
            case DOUBLE -> data.getDouble(index);
            case INT32 -> data.getInt(index);
            case INT64 -> (double) data.getLong(index);
            case BOOL -> data.get(index);
            default -> data.getFloat(index);
        };
    }
}
