package io.eventd.redis.store;

import io.eventd.core.Throwables;
import io.lettuce.core.RedisCommandExecutionException;
import java.util.Optional;

/** The error replies with which a node of a Redis Cluster rejects a command without executing it. */
public enum ClusterError {
    MOVED("the pipeline's hash slot has moved to another node"),
    MIGRATING("the pipeline's hash slot is being migrated; if no resharding is running, run redis-cli --cluster fix"),
    CLUSTER_DOWN("the cluster is down, as it is until a failover completes");

    private final String description;

    ClusterError(String description) {
        this.description = description;
    }

    static Optional<ClusterError> find(Throwable failure) {
        if (!(Throwables.getRootCause(failure) instanceof RedisCommandExecutionException reply)) {
            return Optional.empty();
        }
        return switch (String.valueOf(reply.getMessage()).split(" ", 2)[0]) {
            case "MOVED" -> Optional.of(MOVED);
            case "ASK", "TRYAGAIN" -> Optional.of(MIGRATING);
            case "CLUSTERDOWN" -> Optional.of(CLUSTER_DOWN);
            default -> Optional.empty();
        };
    }

    /** Returns the message of the root cause of any failure, with an explanation if it is one of these replies. */
    public static String describeFailure(Throwable failure) {
        String reply = Throwables.getRootCauseMessage(failure);
        return find(failure).map(error -> reply + ": " + error.description).orElse(reply);
    }
}
