package io.eventd.dashboard.monitor;

/** The role of a process, which determines what its monitor reads and what its health check requires. */
public enum ServiceRole {
    /** Has no pipeline, and is healthy while it runs. Its JobManager reports on the job. */
    TASK_MANAGER,
    /** Requires Kafka, the input topics, and a job that commits checkpoints. */
    AGGREGATOR,
    /** Requires Kafka, and a Redis that accepts writes and is known to have evicted no keys. */
    PROJECTOR,
    /** Reads Kafka and Redis, but requires only Redis. */
    DASHBOARD,
    /** All services in one process. */
    ALL;

    boolean runsAggregator() {
        return this == AGGREGATOR || this == ALL;
    }

    boolean runsProjector() {
        return this == PROJECTOR || this == ALL;
    }

    boolean usesRedis() {
        return runsProjector() || this == DASHBOARD;
    }
}
