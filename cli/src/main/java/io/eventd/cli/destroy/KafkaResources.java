package io.eventd.cli.destroy;

import io.eventd.aggregator.sink.TransactionalIds;
import io.eventd.core.config.Pipeline;
import io.eventd.kafka.CleanupPolicy;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.KafkaFutures;
import io.eventd.kafka.ModelTopic;
import io.eventd.kafka.RepairTopic;
import io.eventd.kafka.TopicAdmin;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's topics and consumer groups. The journal is the evidence that they are the pipeline's and not an
 * application's with a similar name, so it is deleted last.
 */
public final class KafkaResources implements OwnedResources, AutoCloseable {
    private final Pipeline pipeline;
    private final KafkaClientFactory clients;
    private final Admin admin;
    private final List<String> topics;
    private final @Nullable JournalReader journal;

    public KafkaResources(Pipeline pipeline) {
        this.pipeline = pipeline;
        clients = KafkaClientFactory.of(pipeline);
        clients.requireBroker();
        admin = clients.createAdmin();
        topics = runRequests("list the pipeline's topics", this::findTopics);
        journal = topics.isEmpty() ? null : JournalReader.open(clients, pipeline);
    }

    @Override
    public List<String> describeResources() {
        if (topics.isEmpty()) {
            return List.of();
        }
        return Stream.concat(
                        topics.stream().map(topic -> "topic  " + topic),
                        runRequests("list the pipeline's groups", this::findGroups).stream()
                                .map(group -> "group  " + group.groupId()))
                .toList();
    }

    private List<String> findTopics() {
        Set<String> existing =
                TopicAdmin.describeTopics(admin, pipeline.ownTopics()).keySet();
        if (!existing.contains(pipeline.journalTopic())
                || CleanupPolicy.fetchPolicy(admin, pipeline.journalTopic()) != CleanupPolicy.COMPACT) {
            return List.of();
        }
        // An earlier file may have read a topic whose name is now reserved.
        Set<String> earlierInputs = Stream.ofNullable(
                        JournalReader.read(clients, pipeline).getDefinitions())
                .flatMap(definitions -> definitions.epochs().stream())
                .flatMap(epoch -> epoch.sources().stream())
                .flatMap(source -> source.topics().stream())
                .collect(Collectors.toSet());
        return pipeline.ownTopics().stream()
                .filter(topic -> existing.contains(topic) && !earlierInputs.contains(topic))
                .filter(this::isOwnTopic)
                .toList();
    }

    /** An application may have a topic with the name of one that eventd creates only on demand. */
    private boolean isOwnTopic(String topic) {
        if (topic.equals(pipeline.modelsTopic())) {
            return ModelTopic.hasOwnRecords(pipeline);
        }
        return !topic.equals(pipeline.repairsTopic()) || RepairTopic.hasOwnRecords(pipeline);
    }

    private List<ConsumerGroupDescription> findGroups() {
        List<ConsumerGroupDescription> found = new ArrayList<>();
        for (String groupId : listGroupIds()) {
            try {
                found.addAll(KafkaFutures.await(
                                admin.describeConsumerGroups(List.of(groupId)).all())
                        .values());
            } catch (GroupIdNotFoundException ignored) {
                // A group exists only once it has had a member or an offset.
            }
        }
        // A broker before Kafka 4.0 describes a missing group as dead, and then fails to delete it.
        found.removeIf(group -> group.groupState() == GroupState.DEAD);
        return found;
    }

    /** Includes the groups of targets that the file no longer has. */
    private List<String> listGroupIds() {
        Stream<String> targetGroups = KafkaFutures.await(admin.listGroups().all()).stream()
                .map(GroupListing::groupId)
                .filter(groupId -> groupId.startsWith(pipeline.targetGroupPrefix()))
                .sorted();
        return Stream.concat(pipeline.consumerGroups().stream(), targetGroups).toList();
    }

    /** The end offset would also advance when the broker aborts the transaction of a killed job. */
    @Override
    public Optional<String> readHeartbeat() {
        return journal == null
                ? Optional.empty()
                : Optional.of(Optional.ofNullable(journal.poll().getLatestProgress())
                        .map(progress -> Long.toString(progress.checkpointId()))
                        .orElse("no checkpoint"));
    }

    @Override
    public void deleteResources() {
        if (topics.isEmpty()) {
            return;
        }
        // A transaction that is open on a deleted topic would stay open until its timeout.
        TransactionalIds.fenceProducers(pipeline, _ -> true);
        runRequests("delete the pipeline's topics and groups", () -> {
            findGroups().forEach(this::deleteGroup);
            List<String> others = topics.stream()
                    .filter(topic -> !topic.equals(pipeline.journalTopic()))
                    .toList();
            KafkaFutures.await(admin.deleteTopics(others).all());
            KafkaFutures.await(
                    admin.deleteTopics(List.of(pipeline.journalTopic())).all());
            return true;
        });
    }

    /** A killed process remains a member until its session expires. */
    private void deleteGroup(ConsumerGroupDescription group) {
        if (!group.members().isEmpty()) {
            KafkaFutures.await(
                    admin.removeMembersFromConsumerGroup(group.groupId(), new RemoveMembersFromConsumerGroupOptions())
                            .all());
        }
        KafkaFutures.await(admin.deleteConsumerGroups(List.of(group.groupId())).all());
    }

    private <T> T runRequests(String action, Supplier<T> requests) {
        try {
            return requests.get();
        } catch (KafkaException e) {
            throw clients.translateException(action, e);
        }
    }

    @Override
    public void close() {
        if (journal != null) {
            journal.close();
        }
        admin.close(Duration.ZERO);
    }
}
