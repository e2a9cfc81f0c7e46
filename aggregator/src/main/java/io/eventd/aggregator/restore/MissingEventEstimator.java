package io.eventd.aggregator.restore;

import static io.eventd.core.journal.CheckpointProgress.MAX_TIME;
import static io.eventd.core.journal.CheckpointProgress.MIN_TIME;

import io.eventd.core.config.Metric;
import io.eventd.core.config.TimeSettings;
import io.eventd.core.event.Event;
import io.eventd.core.event.EventDecoder;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SourceNode;
import io.eventd.core.result.RejectedException;
import io.eventd.engine.watermark.LatenessHorizon;
import io.eventd.engine.watermark.PartitionStreamTime;
import io.eventd.formats.BlockingEventDecoder;
import io.eventd.formats.InputFormats;
import io.eventd.kafka.ConsumerRecordAdapter;
import io.eventd.kafka.TopicReader;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Bounds the times of the events that a job cannot read, from a sample of the records next to them. */
record MissingEventEstimator(PipelinePlan plan, TopicReader reader) {
    private static final Logger LOG = LoggerFactory.getLogger(MissingEventEstimator.class);
    private static final int SAMPLE_SIZE = 100;

    /**
     * Bounds the events before {@code startOffset} by the records after it, on two assumptions: an event's time precedes
     * the Kafka timestamps of later records, and at least one sampled event was not late. Empty if there is no record.
     */
    OptionalLong estimateDeleted(TopicPartition partition, long startOffset, long endOffset) {
        SourceNode source = plan.getSource(partition.topic());
        Sample sample = readSample(partition, startOffset, endOffset);
        if (sample.recordCount == 0) {
            return OptionalLong.empty();
        }
        TimeSettings time = source.time();
        long maxLatenessMillis = plan.findMetrics(source).stream()
                .mapToLong(Metric::latenessMillis)
                .reduce(time.latenessMillis(), Math::max);
        long streamTime = sample.streamTime.get();
        long bound = streamTime == MIN_TIME ? MAX_TIME : streamTime + time.outOfOrderMillis() + maxLatenessMillis;
        return OptionalLong.of(Math.min(sample.firstTimestamp, bound));
    }

    /** Returns the greatest time of the last events that {@code startOffset} skips. Empty if none is retained. */
    OptionalLong estimateSkipped(TopicPartition partition, long logStartOffset, long startOffset) {
        Sample sample = readSample(partition, Math.max(logStartOffset, startOffset - SAMPLE_SIZE), startOffset);
        long maxEventTime = sample.streamTime.maxEventTime();
        return maxEventTime == MIN_TIME ? OptionalLong.empty() : OptionalLong.of(maxEventTime);
    }

    private Sample readSample(TopicPartition partition, long startOffset, long endOffset) {
        SourceNode source = plan.getSource(partition.topic());
        Sample sample = new Sample(CompiledSource.of(plan, source), LatenessHorizon.computeMillis(plan, source));
        reader.readWhile(Map.of(partition, startOffset), Map.of(partition, endOffset), record -> {
            sample.addRecord(record);
            return sample.recordCount < SAMPLE_SIZE;
        });
        return sample;
    }

    private static final class Sample {
        private final PartitionStreamTime streamTime =
                new PartitionStreamTime(PartitionStreamTime.State.INITIAL, System::currentTimeMillis);
        private final EventDecoder decoder;
        private final Event event;
        private final long latenessHorizonMillis;
        private int recordCount;
        private long firstTimestamp;

        Sample(CompiledSource source, long latenessHorizonMillis) {
            this.latenessHorizonMillis = latenessHorizonMillis;
            decoder = new BlockingEventDecoder(
                    InputFormats.createNonBlockingDecoder(source),
                    pending -> LOG.warn("The job waits for {}.", pending.getMessage()));
            event = source.createEvent();
        }

        void addRecord(ConsumerRecord<byte[], byte[]> record) {
            if (recordCount++ == 0) {
                firstTimestamp = record.timestamp() < 0 ? System.currentTimeMillis() : record.timestamp();
            }
            ConsumerRecordAdapter.loadEvent(record, event);
            do {
                addEvent();
            } while (event.advanceToNextEvent());
        }

        private void addEvent() {
            try {
                if (decoder.decode(event)) {
                    streamTime.advanceForEvent(event, event.timestamp, latenessHorizonMillis);
                }
            } catch (RejectedException rejected) {
                // An event without a valid time does not bound the times of other events.
            }
        }
    }
}
