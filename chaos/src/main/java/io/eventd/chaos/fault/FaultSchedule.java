package io.eventd.chaos.fault;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** The order of faults, which depends on the seed alone. */
public final class FaultSchedule {
    private FaultSchedule() {}

    /** Repeats {@code faults} indefinitely, and shuffles each round. */
    public static Stream<Fault.Named> streamRounds(List<Fault.Named> faults, long seed) {
        Random random = new Random(seed);
        List<Fault.Named> round = new ArrayList<>();
        return faults.isEmpty()
                ? Stream.empty()
                : Stream.generate(() -> {
                    if (round.isEmpty()) {
                        round.addAll(faults);
                        Collections.shuffle(round, random);
                    }
                    return round.removeFirst();
                });
    }
}
