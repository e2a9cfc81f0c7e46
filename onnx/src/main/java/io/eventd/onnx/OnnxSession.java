package io.eventd.onnx;

import ai.onnxruntime.NodeInfo;
import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OnnxValue;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import io.eventd.core.plugin.ModelRuntime;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;

/** Distributes a row over a model's inputs in their declared order, and requests only its last output. */
final class OnnxSession implements ModelRuntime.Session {
    private final OrtEnvironment environment;
    private final OrtSession session;
    private final List<ModelInput> inputs;
    private final Set<String> outputNames;

    OnnxSession(OrtEnvironment environment, OrtSession session) throws OrtException {
        this.environment = environment;
        this.session = session;
        Collection<NodeInfo> inputNodes = session.getInputInfo().values();
        inputs = inputNodes.stream()
                .map(node -> new ModelInput(node, inputNodes.size() == 1))
                .toList();
        List<NodeInfo> outputs = List.copyOf(session.getOutputInfo().values());
        if (inputs.isEmpty() || outputs.isEmpty()) {
            throw new IllegalArgumentException("the model needs at least one input and one output");
        }
        ModelOutput.requireNumeric(outputs.getLast());
        outputNames = Set.of(outputs.getLast().getName());
    }

    @Override
    public OptionalInt getInputCount() {
        return inputs.getFirst().isVariableLength()
                ? OptionalInt.empty()
                : OptionalInt.of(
                        inputs.stream().mapToInt(ModelInput::getValueCount).sum());
    }

    @Override
    public double predict(float[] row) {
        Map<String, OnnxTensor> tensors = new HashMap<>();
        try {
            int start = 0;
            for (ModelInput input : inputs) {
                tensors.put(input.getName(), input.createTensor(environment, row, start));
                start += input.getValueCount();
            }
            try (OrtSession.Result result = session.run(tensors, outputNames)) {
                return ModelOutput.readLastNumber(result.get(0));
            }
        } catch (OrtException e) {
            throw new IllegalArgumentException(describeError(e), e);
        } finally {
            OnnxValue.close(tensors);
        }
    }

    @Override
    public void close() {
        try {
            session.close();
        } catch (OrtException e) {
            throw new IllegalStateException("Cannot close an ONNX session", e);
        }
    }

    static String describeError(OrtException error) {
        return String.valueOf(error.getMessage())
                .replaceFirst("^Error code - \\w+ - message: ", "")
                .strip();
    }
}
