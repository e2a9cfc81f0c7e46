package io.eventd.cli.service;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import org.jline.utils.Signals;
import org.slf4j.LoggerFactory;

/** Owns a command's resources, and closes them in reverse order when the command ends or receives a stop signal. */
public final class ResourceScope implements AutoCloseable {
    private static final Map<String, Integer> STOP_SIGNALS = Map.of("HUP", 1, "INT", 2, "TERM", 15);
    private static final int SIGNAL_EXIT_CODE_BASE = 128;
    private static final long ABORT_TIMEOUT_MILLIS = 60_000;

    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    private final CompletableFuture<Void> failure = new CompletableFuture<>();

    /** For a command that runs until it is stopped. A stop signal exits with code 0. */
    public static ResourceScope forService() {
        return new ResourceScope().installSignalHandlers(_ -> 0);
    }

    /** For a command that a stop signal leaves unfinished. The exit code is 128 plus the signal number. */
    public static ResourceScope forTask() {
        return new ResourceScope().installSignalHandlers(signal -> SIGNAL_EXIT_CODE_BASE + signal);
    }

    /**
     * Uses signal handlers because a shutdown hook would run concurrently with Flink's, which delete files that the
     * stopping job still uses.
     */
    private ResourceScope installSignalHandlers(IntUnaryOperator exitCode) {
        AtomicBoolean stopping = new AtomicBoolean();
        STOP_SIGNALS.forEach((name, number) -> Signals.register(name, () -> {
            if (!stopping.getAndSet(true)) {
                closeAndExit(exitCode.applyAsInt(number));
            } else if (name.equals("INT")) {
                Runtime.getRuntime().halt(SIGNAL_EXIT_CODE_BASE + number);
            }
        }));
        return this;
    }

    /** Holds the lock until the process exits, so that the command cannot report errors caused by the shutdown. */
    private synchronized void closeAndExit(int exitCode) {
        close();
        System.exit(exitCode);
    }

    public synchronized <T extends AutoCloseable> T register(T resource) {
        resources.push(resource);
        return resource;
    }

    /** Starts a resource that does not block. After a stop signal it is never started. */
    public synchronized <T extends AutoCloseable> T start(Supplier<T> starter) {
        return register(starter.get());
    }

    /** Starts a resource on a new thread, which {@link #close} interrupts. */
    public <T extends AutoCloseable> CompletableFuture<T> startAsync(Supplier<T> starter) {
        return startAsync(starter, Thread::interrupt);
    }

    /**
     * For a resource that starts in bounded time and cannot clean up after an interrupt. {@link #close} waits for it.
     */
    public <T extends AutoCloseable> CompletableFuture<T> startUninterruptibly(Supplier<T> starter) {
        return startAsync(starter, _ -> {});
    }

    private synchronized <T extends AutoCloseable> CompletableFuture<T> startAsync(
            Supplier<T> starter, Consumer<Thread> abort) {
        CompletableFuture<T> started = new CompletableFuture<>();
        Thread thread = new Thread(() -> started.completeAsync(starter, Runnable::run), "eventd-start");
        thread.start();
        resources.push(() -> {
            if (!started.isDone()) {
                abort.accept(thread);
                thread.join(ABORT_TIMEOUT_MILLIS);
            }
            if (started.isDone() && !started.isCompletedExceptionally()) {
                started.join().close();
            }
        });
        propagateFailure(started);
        return started;
    }

    /** Runs a task on a new thread, which {@link #close} interrupts. */
    public CompletableFuture<AutoCloseable> runAsync(Runnable task) {
        return startAsync(() -> {
            task.run();
            return () -> {};
        });
    }

    /** Fails this scope if the task fails. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public void propagateFailure(CompletableFuture<?> task) {
        task.exceptionally(cause -> {
            failure.completeExceptionally(cause);
            return null;
        });
    }

    /** Waits for the task, or throws as soon as this scope fails. */
    public <T> T await(CompletableFuture<T> task) {
        CompletableFuture.anyOf(failure, task).join();
        return task.join();
    }

    /** Sleeps, or throws as soon as this scope fails. */
    public void sleepOrFail(long millis) {
        await(new CompletableFuture<Boolean>().completeOnTimeout(true, millis, MILLISECONDS));
    }

    /** Blocks until this scope fails, and throws the failure. */
    public void awaitFailure() {
        failure.join();
    }

    @Override
    public synchronized void close() {
        while (!resources.isEmpty()) {
            AutoCloseable resource = resources.pop();
            try {
                resource.close();
            } catch (Exception e) {
                LoggerFactory.getLogger(ResourceScope.class)
                        .warn("Failed to close {}: {}", resource.getClass().getSimpleName(), e.toString());
            }
        }
    }
}
