package io.eventd.chaos;

import io.eventd.chaos.fault.Fault;
import io.eventd.chaos.workload.Workload;
import java.time.Duration;
import java.util.Iterator;
import java.util.Optional;

/**
 * The configuration of a chaos run.
 *
 * @param seed seeds the timing and the target of each fault
 * @param faults in injection order
 * @param duration how long the load runs; no fault starts after it. If empty, the run ends with the last fault
 */
public record ChaosPlan(
        Workload workload,
        double eventsPerSecond,
        long seed,
        Iterator<Fault.Named> faults,
        Optional<Duration> duration) {}
