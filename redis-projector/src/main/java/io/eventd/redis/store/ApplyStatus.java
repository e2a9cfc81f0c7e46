package io.eventd.redis.store;

/** The status replies of {@code apply.lua}. */
public enum ApplyStatus {
    /** Applied, and the results channel may have subscribers on this server. */
    LOCAL_SUBSCRIBERS,
    /** Applied, and only a replica or another node of the cluster may have subscribers. */
    NO_LOCAL_SUBSCRIBERS,
    /** Applied, and the results channel has no subscribers. */
    NO_SUBSCRIBERS,
    /** Nothing was applied: a compare-and-set failed, or the batch has no records to publish to a new subscriber. */
    REJECTED
}
