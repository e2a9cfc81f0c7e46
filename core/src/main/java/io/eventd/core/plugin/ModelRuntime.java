package io.eventd.core.plugin;

import java.util.OptionalInt;

/** Runs the models of {@code predict}. Its methods throw an IllegalArgumentException with a message for the user. */
public interface ModelRuntime {
    Session openSession(byte[] modelFile);

    /** A loaded model, which holds native memory until it is closed. Thread-safe. */
    interface Session extends AutoCloseable {
        /** Returns empty if the model accepts any number of inputs. */
        OptionalInt getInputCount();

        /** Returns the last number of the model's last output for one row. */
        double predict(float[] inputs);

        @Override
        void close();
    }
}
