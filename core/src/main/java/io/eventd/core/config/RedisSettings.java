package io.eventd.core.config;

import java.io.Serializable;

/**
 * The Redis connection settings. An empty {@code uri} selects a local server.
 *
 * @param cluster whether {@code uri} lists nodes of a Redis Cluster
 */
public record RedisSettings(String uri, boolean cluster) implements Serializable {
    /** Returns what precedes the first colon of every key. In a cluster it is a hash tag, which selects one slot. */
    public String formatKeyPrefix(String pipelineName) {
        return cluster ? "{" + pipelineName + "}" : pipelineName;
    }

    /** Returns the URI without its credentials and options. */
    @Override
    public String toString() {
        return uri.replaceFirst("(?is)sentinelPassword=.*", "")
                .replaceFirst("(?s)//.*@", "//")
                .replaceFirst("(?s)\\?.*", "");
    }
}
