package io.eventd.onnx;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import ai.onnxruntime.OrtSession;
import com.sun.jna.NativeLibrary;
import io.eventd.core.FatalException;
import io.eventd.core.Throwables;
import io.eventd.core.plugin.ModelRuntime;

/** Opens sessions that compute on the calling thread, so a model never competes with Flink's tasks for cores. */
public final class OnnxModelRuntime implements ModelRuntime {
    /** Weights in other files would be outside the model's digest, so they are looked up where none can be. */
    private static final String NO_EXTERNAL_DATA_DIRECTORY = "/dev/null/external-data";

    @Override
    public Session openSession(byte[] modelFile) {
        OrtEnvironment environment = loadEnvironment();
        try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
            options.setIntraOpNumThreads(1);
            options.setInterOpNumThreads(1);
            // Higher levels fuse operators depending on the processor, which can change the last digits.
            options.setOptimizationLevel(OrtSession.SessionOptions.OptLevel.BASIC_OPT);
            options.addConfigEntry("session.model_external_initializers_file_folder_path", NO_EXTERNAL_DATA_DIRECTORY);
            OrtSession session = environment.createSession(modelFile, options);
            try {
                return new OnnxSession(environment, session);
            } catch (IllegalArgumentException unsupportedModel) {
                session.close();
                throw unsupportedModel;
            }
        } catch (OrtException e) {
            throw new IllegalArgumentException(
                    String.valueOf(e.getMessage()).contains(NO_EXTERNAL_DATA_DIRECTORY)
                            ? "the model keeps its weights in another file; export it as one file, in PyTorch with"
                                    + " external_data=False"
                            : "is not a usable ONNX model: " + OnnxSession.describeError(e),
                    e);
        }
    }

    /** Errors are reported through exceptions, so the runtime's own log would only repeat them for each event. */
    private static OrtEnvironment loadEnvironment() {
        try {
            disableTelemetry();
            return OrtEnvironment.getEnvironment(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);
        } catch (LinkageError e) {
            throw new FatalException(
                    "Cannot load ONNX Runtime: " + Throwables.getRootCauseMessage(e)
                            + ". It needs a supported platform, and a temporary directory that allows executables.",
                    e);
        }
    }

    /**
     * By default the runtime uploads usage data to its vendor, starting before its API can turn that off. Only this
     * variable prevents it, and a TaskManager of stock Flink has no launcher script that could set it.
     */
    private static void disableTelemetry() {
        if (NativeLibrary.getProcess().getFunction("setenv").invokeInt(new Object[] {"ORT_DISABLE_TELEMETRY", "1", 1})
                != 0) {
            throw new FatalException("Cannot set ORT_DISABLE_TELEMETRY, so ONNX Runtime was not loaded.");
        }
    }
}
