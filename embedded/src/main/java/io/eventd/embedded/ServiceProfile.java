package io.eventd.embedded;

import java.util.List;

/** Selects whether a service is tuned for startup time or for long-running use. */
public enum ServiceProfile {
    /** Runs for seconds or minutes on disposable data: it starts quickly, and closing it sends SIGKILL. */
    TEMPORARY(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms256m")),
    /** Runs for days on data that is kept: it uses full JIT compilation, a broker fsyncs each write, and closing it is a graceful shutdown. */
    PERSISTENT(List.of("-XX:+UseParallelGC", "-Xms256m"));

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> jvmOptions;

    ServiceProfile(List<String> jvmOptions) {
        this.jvmOptions = jvmOptions;
    }

    List<String> getJvmOptions() {
        return jvmOptions;
    }
}
