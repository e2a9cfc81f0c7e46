package io.eventd.core.plugin;

import io.eventd.core.Digests;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * A model that is open in this process. Definitions name a model by its digest, so all its users share one session,
 * which is closed when the last of them releases it.
 */
public final class Model {
    public static final int MAX_FILE_BYTES = 64 << 20;

    private static final Map<String, Model> OPEN_MODELS_BY_DIGEST = new ConcurrentHashMap<>();

    private final String digest;
    private final byte[] file;
    private final ModelRuntime.Session session;
    private int referenceCount;

    private Model(String digest, byte[] file) {
        this.digest = digest;
        this.file = file;
        this.session = ModelRuntimeLoader.getRuntime().openSession(file);
    }

    public static String computeDigest(byte[] file) {
        return Digests.digestBytes(List.of(file));
    }

    /**
     * Returns the open model with this digest, which the caller must release.
     *
     * @param fileReader is called only if the model is not open
     * @throws IllegalArgumentException if the file is not a usable model
     */
    public static synchronized Model acquire(String digest, Supplier<byte[]> fileReader) {
        Model model = OPEN_MODELS_BY_DIGEST.computeIfAbsent(digest, absent -> new Model(digest, fileReader.get()));
        model.referenceCount++;
        return model;
    }

    public static Optional<Model> findOpen(String digest) {
        return Optional.ofNullable(OPEN_MODELS_BY_DIGEST.get(digest));
    }

    public void release() {
        synchronized (Model.class) {
            if (--referenceCount == 0) {
                OPEN_MODELS_BY_DIGEST.remove(digest);
                session.close();
            }
        }
    }

    /** The caller must not modify the array. */
    public byte[] getFile() {
        return file;
    }

    public ModelRuntime.Session getSession() {
        return session;
    }
}
