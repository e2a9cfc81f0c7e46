package io.eventd.redis.store;

import io.eventd.core.config.Pipeline;

/**
 * The names of a pipeline's channels. Unlike keys, channels are shared by all databases of a server, so the names
 * include the database number unless it is 0.
 *
 * @param isCluster if true, a message also reaches the subscribers of other nodes, which a script cannot count
 */
public record RedisChannels(String pipelineName, int database, boolean isCluster) {
    public static RedisChannels of(Pipeline pipeline) {
        return new RedisChannels(
                pipeline.name(),
                RedisClientFactory.parseUri(pipeline.redis()).getDatabase(),
                pipeline.redis().cluster());
    }

    public String resultsChannel() {
        return formatPrefix() + "metrics";
    }

    /** The internal channel of change notifications, which the dashboard subscribes to. */
    public String changesChannel() {
        return formatPrefix() + "state:changes";
    }

    private String formatPrefix() {
        return pipelineName + (database == 0 ? ":" : ":db" + database + ":");
    }
}
