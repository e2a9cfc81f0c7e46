package io.eventd.engine;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.DefinitionHistory;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.util.Arrays;

/**
 * The serialized form of a {@link JobSpec}. Flink serializes each operator several times, and deserializes it for each
 * subtask. With this form a JVM does either only once, and all its tasks share one spec and therefore one plan.
 */
final class SerializedJobSpec implements Serializable {
    private static final long serialVersionUID = 1;

    /** Guarded by the class's lock, so that tasks which start together wait for one deserialization. */
    private static WeakReference<JobSpec> lastDeserialized = new WeakReference<>(null);

    private final byte[] bytes;

    SerializedJobSpec(JobSpec job) {
        ByteArrayOutputStream buffer = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(buffer)) {
            out.writeObject(job.pipeline());
            out.writeObject(job.definitions());
            out.writeObject(job.mode());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        bytes = buffer.toByteArray();
    }

    private Object readResolve() {
        synchronized (SerializedJobSpec.class) {
            JobSpec job = lastDeserialized.get();
            if (job == null || !Arrays.equals(job.getSerializedForm().bytes, bytes)) {
                job = deserialize();
                lastDeserialized = new WeakReference<>(job);
            }
            return job;
        }
    }

    /** The stream resolves classes with its caller's loader, which for the jar of an upgrade is not a library's. */
    private JobSpec deserialize() {
        try (ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
            return new JobSpec(
                    (Pipeline) in.readObject(), (DefinitionHistory) in.readObject(), (InputMode) in.readObject(), this);
        } catch (IOException | ClassNotFoundException failure) {
            throw new IllegalStateException("Cannot deserialize the job's pipeline and definitions.", failure);
        }
    }
}
