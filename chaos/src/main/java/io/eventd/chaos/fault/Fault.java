package io.eventd.chaos.fault;

/** A failure that can be injected into the cluster. */
public interface Fault {
    /**
     * Injects the failure, calling {@link FaultContext#markInjected} at that moment, and then removes it.
     *
     * @return evidence that the fault took effect
     * @throws io.eventd.core.FatalException if it had no effect, or the cluster did not recover
     */
    String inject(FaultContext context);

    /** A fault with its command-line name. */
    record Named(String name, Fault fault) {}
}
