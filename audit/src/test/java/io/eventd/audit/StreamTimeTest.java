package io.eventd.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.audit.scope.ReplayedStreamTime;
import io.eventd.core.event.Event;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.core.journal.EventTimeBounds;
import io.eventd.core.journal.StreamTimeAdjustmentBatch;
import io.eventd.engine.watermark.PartitionStreamTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The engine's stream time rules, and the audit's replay of them. */
class StreamTimeTest {
    private static final long T0 = ReferenceModelRunner.T0;
    private static final long MINUTE = 60_000;
    private static final long DAY = 1440 * MINUTE;
    private static final long HORIZON = 30 * MINUTE;
    private final Event event = new Event(0);
    private final Map<String, StreamTimeAdjustmentBatch> compactedJournal = new HashMap<>();
    private long nowMillis = T0 + 1000 * DAY;
    private long nextOffset;
    private PartitionStreamTime streamTime = restore(PartitionStreamTime.State.INITIAL);

    @Test
    void runOfOutliersAtAnyIndexMakesNoEventLate() {
        for (int runLength : new int[] {1, 16}) {
            for (int runIndex = 0; runIndex < 20; runIndex++) {
                streamTime = restore(PartitionStreamTime.State.INITIAL);
                for (int index = 0; index < 20; index++) {
                    for (int outlier = 0; index == runIndex && outlier < runLength; outlier++) {
                        readEvent(T0 + 14 * DAY + outlier * MINUTE);
                        assertThat(streamTime.getConfirmed()).isLessThan(T0 + DAY);
                        checkpointAndRestore();
                    }
                    assertThat(readEvent(T0 + index * MINUTE)).isLessThanOrEqualTo(T0 + index * MINUTE);
                }
                assertThat(streamTime.getConfirmed()).isEqualTo(T0 + 19 * MINUTE);
                assertThat(streamTime.maxEventTime()).isGreaterThanOrEqualTo(T0 + 14 * DAY);
            }
        }
    }

    @Test
    void advancesAtOnceBySmallStepAndAfterSeventeenEventsByLargeStep() {
        readEvent(T0);
        readEvent(T0 + 10 * MINUTE);
        for (int index = 0; index < 17; index++) {
            assertThat(streamTime.get()).isEqualTo(T0 + 10 * MINUTE);
            readEvent(T0 + DAY + index * MINUTE);
        }
        assertThat(streamTime.get()).isEqualTo(T0 + DAY + 16 * MINUTE);
    }

    @Test
    void ignoresOutliersThatCompleteRunOfHeldEvents() {
        readEvent(T0);
        for (int index = 0; index < 18; index++) {
            readEvent(index < 2 ? T0 + 11 * MINUTE : T0 + 14 * DAY);
        }
        assertThat(streamTime.get()).isEqualTo(T0 + 11 * MINUTE);
    }

    @Test
    void outliersWithEqualKafkaTimestampsMakeNoEventLate() {
        readEvent(T0, T0);
        for (int index = 0; index < 16; index++) {
            readEvent(T0 + 14 * DAY, T0 + 14 * DAY);
        }
        assertThat(streamTime.findResumedTime()).isEqualTo(CheckpointProgress.MIN_TIME);
        assertThat(readEvent(T0 + MINUTE, T0 + MINUTE)).isEqualTo(T0);
    }

    @Test
    void reportsResumedTimeAtOnceWhenLiveStreamResumes() {
        readEvent(nowMillis - 30 * MINUTE);
        nowMillis += DAY;
        readEvent(nowMillis - 30 * MINUTE);
        assertThat(streamTime.findResumedTime()).isEqualTo(nowMillis - 30 * MINUTE);
    }

    @Test
    void advancesByLargeStepAmongLateEvents() {
        for (int index = 0; index < 17; index++) {
            readEvent(T0);
        }
        for (int index = 0; index < 17; index++) {
            readEvent(T0 + DAY);
            readEvent(T0 - HORIZON);
        }
        assertThat(streamTime.get()).isEqualTo(T0 + DAY);
    }

    @Test
    void listsOutliersApartFromOtherEventTimes() {
        for (long eventTime : new long[] {T0 + 14 * DAY, T0, T0 + 3 * DAY, T0 + MINUTE}) {
            readEvent(eventTime);
            checkpointAndRestore();
        }
        assertThat(streamTime.snapshotState().eventTimes().acceptOutliersThrough(streamTime.get() + 10 * MINUTE))
                .isEqualTo(new EventTimeBounds(T0 + MINUTE, List.of(T0 + 3 * DAY, T0 + 14 * DAY)));

        for (int index = 1; index < EventTimeBounds.MAX_OUTLIER_COUNT; index++) {
            readEvent(T0 + 14 * DAY + index);
            readEvent(T0);
        }
        assertThat(streamTime.findMaxPlausibleTime()).isEqualTo(T0 + 3 * DAY);
    }

    @Test
    void holdsEventWithCurrentTimeInBackfill() {
        readEvent(T0);
        readEvent(nowMillis);
        assertThat(streamTime.get()).isEqualTo(T0);
    }

    @Test
    void boundsJournalKeysOfProducerWhoseClockIsAhead() {
        int capacity = StreamTimeAdjustmentBatch.KEY_COUNT * StreamTimeAdjustmentBatch.MAX_SIZE;
        for (int checkpoint = 0; checkpoint < capacity + 1000; checkpoint++) {
            nowMillis += 1000;
            readEvent(nowMillis + 5 * MINUTE, nowMillis + 5 * MINUTE);
            drainAdjustments();
        }
        assertThat(streamTime.get()).isEqualTo(nowMillis);
        assertThat(compactedJournal).hasSize(StreamTimeAdjustmentBatch.KEY_COUNT);
    }

    @Test
    void replaysRulesOfFirstReleaseBeforeCurrentRulesOffset() {
        ReplayedStreamTime replay = new ReplayedStreamTime(2);
        for (int offset = 0; offset < 3; offset++) {
            replay.tryAdvance(offset, nowMillis, T0 + offset * DAY, HORIZON);
        }
        assertThat(replay.confirmedTime()).isEqualTo(T0 + DAY);
    }

    @Test
    void replayAgreesWithEngineOnRandomLogs() {
        record Observation(long timestamp, long eventTime, long latenessTime) {}
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            streamTime = restore(PartitionStreamTime.State.INITIAL);
            compactedJournal.clear();
            nextOffset = 0;
            List<Observation> log = new ArrayList<>();
            long baseTime = nowMillis - random.nextInt(3) * DAY;
            long stepBound = MINUTE << random.nextInt(6);
            for (int index = 0; index < 300; index++) {
                long pause = random.nextInt(30) == 0 ? random.nextLong(DAY) : 0;
                if (pause > 0) {
                    drainAdjustments();
                }
                nowMillis += random.nextBoolean() ? pause : 1000;
                baseTime += pause + random.nextLong(stepBound);
                long timestamp = random.nextInt(20) == 0 ? -1 : nowMillis + random.nextInt(2) * MINUTE;
                long error = random.nextInt(25) == 0 ? random.nextLong(-DAY, DAY) : 0;
                long eventTime = Math.min(baseTime + error, nowMillis + 5 * MINUTE);
                log.add(new Observation(timestamp, eventTime, readEvent(eventTime, timestamp)));
                switch (random.nextInt(60)) {
                    case 0 -> streamTime.confirm();
                    case 1 -> streamTime.advanceTo(Math.min(baseTime, nowMillis));
                    case 2, 3, 4, 5 -> checkpointAndRestore();
                    default -> {}
                }
            }
            drainAdjustments();

            ReplayedStreamTime replay = new ReplayedStreamTime(0);
            compactedJournal.values().forEach(batch -> batch.adjustments().forEach(replay::addAdjustment));
            for (int offset = 0; offset < log.size(); offset++) {
                Observation observation = log.get(offset);
                long timeBefore = replay.getTimeBefore(offset);
                replay.tryAdvance(offset, observation.timestamp(), observation.eventTime(), HORIZON);
                assertThat(Math.min(timeBefore, replay.time()))
                        .as("seed %d, offset %d", seed, offset)
                        .isEqualTo(observation.latenessTime());
            }
            assertThat(replay.confirmedTime()).isGreaterThan(CheckpointProgress.MIN_TIME);
        }
    }

    private PartitionStreamTime restore(PartitionStreamTime.State state) {
        return new PartitionStreamTime(state, () -> nowMillis);
    }

    private void drainAdjustments() {
        streamTime.drainAdjustments().forEach(batch -> compactedJournal.put(batch.key(), batch));
    }

    private void checkpointAndRestore() {
        drainAdjustments();
        streamTime = restore(streamTime.snapshotState());
    }

    private long readEvent(long eventTime) {
        return readEvent(eventTime, nowMillis);
    }

    /** Returns the stream time that decides whether the event is late. */
    private long readEvent(long eventTime, long timestamp) {
        event.topic = "in";
        event.offset = nextOffset++;
        event.eventTime = eventTime;
        return streamTime.advanceForEvent(event, timestamp, HORIZON);
    }
}
