package io.eventd.aggregator.launch;

import static io.eventd.aggregator.launch.PipelineFixture.createEvent;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.FatalException;
import io.eventd.kafka.KafkaFutures;
import io.eventd.kafka.TopicAdmin;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewPartitions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class MissingTopicTest {
    @Test
    void rejectsAddedTopicThatIsMissingAndDiscoversPartitionsBesideDeletedTopic() {
        try (PipelineFixture fixture = new PipelineFixture(1, "out-of-order: 1s")) {
            fixture.send(0, createEvent(10));
            fixture.start();
            fixture.awaitRecordsRead(1);
            fixture.stop();

            String addedTopic = fixture.name + "-added";
            fixture.configure(List.of(fixture.topic, addedTopic), "out-of-order: 1s", 1);
            assertThatThrownBy(fixture::start)
                    .isInstanceOf(FatalException.class)
                    .hasMessageContaining("The input topic " + addedTopic + " does not exist");

            TopicAdmin.createInputTopics(fixture.pipeline, 1);
            fixture.start();
            fixture.awaitProgress(progress -> progress.partitions().size() == 2);
            KafkaFutures.await(fixture.admin.deleteTopics(List.of(addedTopic)).all());
            KafkaFutures.await(fixture.admin
                    .createPartitions(Map.of(fixture.topic, NewPartitions.increaseTo(2)))
                    .all());
            fixture.awaitProgress(progress -> progress.partitions().size() == 3);
        }
    }
}
