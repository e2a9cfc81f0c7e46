package io.eventd.chaos.fault;

/** Injects {@code fault} once a committed checkpoint covers at least {@code minEventCount} events. */
public record DelayedFault(Fault fault, long minEventCount) implements Fault {
    @Override
    public String inject(FaultContext context) {
        context.waitUntil(
                "a checkpoint that covers " + minEventCount + " events",
                () -> context.getInvariantChecker().getCommittedOutput().countRecordsRead() >= minEventCount);
        return fault.inject(context);
    }
}
