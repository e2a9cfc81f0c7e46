package io.eventd.projector.delivery;

import io.eventd.core.Sleeps;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/** Waits for a sender's requests in a way that a shutdown can interrupt. */
public final class SenderTasks {
    private SenderTasks() {}

    /** Throws what the task has thrown. */
    public static void await(Future<?> task) {
        try {
            task.get();
        } catch (InterruptedException interrupt) {
            throw Sleeps.createCancellation(interrupt);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e.getCause());
        }
    }
}
