package io.eventd.audit.scope;

import static io.eventd.audit.scope.RetainedOffsetRanges.NONE_DELETED;

import java.util.Collection;
import java.util.Map;
import java.util.Set;

/**
 * What Kafka has deleted of the audited input.
 *
 * @param boundsByTopic no deleted event of a topic has a later time; {@link CheckpointProgress#MAX_TIME} if records may be
 *     missing at any offset. A topic that is complete has no entry
 * @param topicsWithLastRecords the incomplete topics that still have each key's last audited record, as compaction ensures
 */
public record InputRetention(Map<String, Long> boundsByTopic, Set<String> topicsWithLastRecords) {
    public static final InputRetention COMPLETE = new InputRetention(Map.of(), Set.of());

    public boolean isComplete() {
        return boundsByTopic.isEmpty();
    }

    /** Returns the greatest bound of {@code topics}, or {@link RetainedOffsetRanges#NONE_DELETED}. */
    public long getBound(Collection<String> topics) {
        return topics.stream()
                .mapToLong(topic -> boundsByTopic.getOrDefault(topic, NONE_DELETED))
                .reduce(NONE_DELETED, Math::max);
    }

    /** Returns true if the retained records of {@code topics} determine the current rows of their table. */
    public boolean determinesCurrentRows(Collection<String> topics) {
        return topics.stream()
                .allMatch(topic -> !boundsByTopic.containsKey(topic) || topicsWithLastRecords.contains(topic));
    }
}
