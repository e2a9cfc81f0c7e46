package io.eventd.chaos.cluster;

import java.util.List;

/** Builds the command lines that start eventd's services. */
public interface ServiceCommandFactory {
    /**
     * The command line of a new JVM.
     *
     * @param arguments those of {@code eventd}: {@code jobmanager FILE --data DIR --metrics-port N}, {@code
     *     taskmanager FILE --data DIR}, {@code projector FILE}, {@code upgrade FILE --data DIR}, {@code backfill FILE --data DIR --from TIME
     *     METRIC...} or {@code replay FILE --data DIR CORRECTIONS}, the first two followed by pairs of {@code -D} and {@code
     *     key=value}
     */
    List<String> createCommand(List<String> jvmOptions, List<String> arguments);
}
