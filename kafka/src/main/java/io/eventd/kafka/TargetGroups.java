package io.eventd.kafka;

import io.eventd.core.config.Pipeline;
import io.eventd.core.config.TargetConfig;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupNotEmptyException;
import org.apache.kafka.common.errors.UnknownMemberIdException;
import org.jspecify.annotations.Nullable;

/** Reads and initializes the consumer groups of a pipeline's targets, without joining them. Not thread-safe. */
public final class TargetGroups implements AutoCloseable {
    private final Pipeline pipeline;
    private final KafkaClientFactory clients;
    private @Nullable Admin admin;

    /** It connects on first use, which a pipeline without targets never makes. */
    public TargetGroups(Pipeline pipeline) {
        this.pipeline = pipeline;
        clients = KafkaClientFactory.of(pipeline);
    }

    /** Returns no offsets for a target that has never run. */
    public Map<TopicPartition, OffsetAndMetadata> fetchOffsets(TargetConfig target) {
        try {
            return fetchGroupOffsets(pipeline.targetGroup(target));
        } catch (KafkaException e) {
            throw clients.translateException("read the group " + pipeline.targetGroup(target), e);
        }
    }

    /**
     * Starts each new webhook where delivery to Redis stands, so it must precede any delivery to Redis by this process. A
     * new pipeline has no such offsets, so its webhooks get every result, however late they start.
     */
    public void initializeWebhookOffsets() {
        for (TargetConfig target : pipeline.targets()) {
            try {
                if (target.destination() instanceof TargetConfig.Webhook) {
                    initializeOffsets(pipeline.targetGroup(target));
                }
            } catch (UnknownMemberIdException | GroupNotEmptyException ignored) {
                // The group has a member, which joined after it had initialized the offsets itself.
            } catch (KafkaException e) {
                throw clients.translateException("initialize the group " + pipeline.targetGroup(target), e);
            }
        }
    }

    private void initializeOffsets(String groupId) {
        // Read first: as soon as another thread has initialized the group, Redis may advance past undelivered results.
        Map<TopicPartition, OffsetAndMetadata> offsets = fetchGroupOffsets(pipeline.projectorGroup());
        if (fetchGroupOffsets(groupId).isEmpty()) {
            List<String> topics = List.of(pipeline.metricsTopic(), pipeline.totalsTopic());
            List<TopicPartition> partitions = TopicAdmin.listPartitions(
                    TopicAdmin.describeTopics(getAdmin(), topics).values());
            partitions.forEach(partition -> offsets.putIfAbsent(partition, new OffsetAndMetadata(0)));
            KafkaFutures.await(
                    getAdmin().alterConsumerGroupOffsets(groupId, offsets).all());
        }
    }

    private Map<TopicPartition, OffsetAndMetadata> fetchGroupOffsets(String groupId) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>(
                KafkaFutures.await(getAdmin().listConsumerGroupOffsets(groupId).partitionsToOffsetAndMetadata()));
        offsets.values().removeIf(Objects::isNull);
        return offsets;
    }

    private Admin getAdmin() {
        if (admin == null) {
            admin = clients.createAdmin();
        }
        return admin;
    }

    @Override
    public void close() {
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
    }
}
