package io.eventd.bench.workload;

import io.eventd.cli.load.TopicWriter;
import io.eventd.core.Limits;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.kafka.TopicAdmin;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A backlog of generated events, with {@code eventsPerMinute} in each minute of event time.
 *
 * @param profiles one for each topic; those that are not tables receive the events in turn, or in Nexmark's proportions
 * @param users also the number of rows of a table
 */
public record InputDataset(List<DatasetProfile> profiles, int events, int eventsPerMinute, int users) {
    public static final int PARTITIONS = 4;

    /** Longer than a calendar day and any other window here. */
    private static final Duration FINAL_EVENT_DELAY = Duration.ofHours(26);

    /** For each topic. A shorter run in a partition would count as outliers, and close no window. */
    private static final int FINAL_EVENT_COUNT = PARTITIONS * (Limits.MAX_OUTLIER_RUN_LENGTH + 1);

    public String getTopic(DatasetProfile profile) {
        return profile.isNexmark() ? profile.sourceName() : "in-" + profile.sourceName() + "-" + events + "-" + users;
    }

    public List<String> listTopics() {
        return profiles.stream().map(this::getTopic).toList();
    }

    /** Returns the dataset to load for this one. Nexmark's three topics are generated together. */
    public InputDataset withRelatedTopics() {
        return NexmarkTopics.PROFILES.containsAll(profiles)
                ? new InputDataset(NexmarkTopics.PROFILES, events, eventsPerMinute, users)
                : this;
    }

    /** Returns how many of the generated events are in this dataset's topics. */
    public int countEvents() {
        return isNexmark()
                ? profiles.stream()
                        .mapToInt(profile -> NexmarkTopics.countEvents(profile, events))
                        .sum()
                : events;
    }

    private boolean isNexmark() {
        return profiles.getFirst().isNexmark();
    }

    /** Returns the settings of the source that reads one topic, as a YAML flow mapping without its braces. */
    public String formatSourceYaml(DatasetProfile profile) {
        return "topics: [%s], %s".formatted(getTopic(profile), profile.formatYaml());
    }

    /** Includes the snapshots of tables, and the final events of each partition, which close every window. */
    public long recordCount() {
        return countEvents()
                + profiles.stream().mapToLong(this::countExtraRecords).sum();
    }

    private long countExtraRecords(DatasetProfile profile) {
        if (profile == DatasetProfile.ORDER_CHANGELOG) {
            return users;
        }
        return FINAL_EVENT_COUNT + (profile.isTable() ? TableGenerator.countCustomerRecords(this) : 0L);
    }

    /** Creates and fills the topics on the pipeline's broker. Returns a watermark at which every window has ended. */
    public long load(Pipeline pipeline) {
        TopicAdmin.createInputTopics(pipeline, listTopics(), PARTITIONS);
        // Stream time is clamped to the wall clock, so even the final events must be in the past.
        long start = Instant.now()
                .minus(FINAL_EVENT_DELAY)
                .minusMillis(computeOffsetMillis(events) + EventGenerator.DISORDER_MILLIS)
                .truncatedTo(ChronoUnit.DAYS)
                .plusMillis(EventGenerator.DISORDER_MILLIS)
                .toEpochMilli();
        long end = start + computeOffsetMillis(events) + FINAL_EVENT_DELAY.toMillis();
        try (TopicWriter writer = new TopicWriter(pipeline)) {
            TableGenerator tables = new TableGenerator(this, writer, start);
            if (profiles.contains(DatasetProfile.CUSTOMERS)) {
                tables.writeCustomers(FINAL_EVENT_COUNT, end);
            }
            if (profiles.contains(DatasetProfile.ORDER_CHANGELOG)) {
                tables.writeOrderChangelog();
            } else if (profiles.contains(DatasetProfile.CARDS)) {
                CardPaymentGenerator.writeEvents(this, writer, FINAL_EVENT_COUNT);
            } else if (isNexmark()) {
                new NexmarkTopics(this, writer, start).writeEvents(FINAL_EVENT_COUNT, end);
            } else {
                writeEvents(writer, start, end);
            }
            writer.flush();
        }
        if (profiles.contains(DatasetProfile.CARDS)) {
            // It is read as bounded input.
            return CheckpointProgress.MAX_TIME;
        }
        // A changelog feeds only running totals.
        return listEventProfiles().isEmpty()
                ? Long.MIN_VALUE
                : end - Duration.ofHours(1).toMillis();
    }

    private void writeEvents(TopicWriter writer, long start, long end) {
        List<EventGenerator> generators = listEventProfiles().stream()
                .map(profile -> new EventGenerator(profile, this))
                .toList();
        List<String> topics = listEventProfiles().stream().map(this::getTopic).toList();
        for (int eventIndex = 0; eventIndex < events; eventIndex++) {
            long now = start + computeOffsetMillis(eventIndex);
            int topicIndex = eventIndex % topics.size();
            writer.writeGeneratedEvent(
                    topics.get(topicIndex), now, generators.get(topicIndex).next(now));
        }
        for (int topicIndex = 0; topicIndex < topics.size(); topicIndex++) {
            for (int count = 0; count < FINAL_EVENT_COUNT; count++) {
                writer.writeGeneratedEvent(
                        topics.get(topicIndex), end, generators.get(topicIndex).createFinalEvent(end));
            }
        }
    }

    /** Writes the events of the first profile to a file in {@code directory}, one on each line, ending now. */
    public Path writeFile(Path directory) throws IOException {
        Path file = directory.resolve(events + ".txt");
        EventGenerator generator = new EventGenerator(profiles.getFirst(), this);
        long start = System.currentTimeMillis() - computeOffsetMillis(events);
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
            for (int eventIndex = 0; eventIndex < events; eventIndex++) {
                out.write(generator.next(start + computeOffsetMillis(eventIndex)));
                out.write('\n');
            }
        }
        return file;
    }

    private List<DatasetProfile> listEventProfiles() {
        return profiles.stream().filter(profile -> !profile.isTable()).toList();
    }

    /** Returns how many events one topic receives in a period of event time. */
    long countTopicEvents(long periodMillis) {
        return periodMillis * eventsPerMinute / 60_000 / listEventProfiles().size();
    }

    /**
     * Returns whether the committed progress covers the entire dataset. {@code finalWatermarkMillis} comes from {@link
     * #load}.
     */
    public boolean isCoveredBy(@Nullable CheckpointProgress progress, long finalWatermarkMillis) {
        return progress != null
                && progress.counters().recordsRead() == recordCount()
                && progress.laggingMetrics().isEmpty()
                && progress.streamTime() >= finalWatermarkMillis;
    }

    /** The event time between the first event and this one. */
    public long computeOffsetMillis(int eventIndex) {
        return eventIndex * 60_000L / eventsPerMinute;
    }

    @Override
    public String toString() {
        if (isNexmark()) {
            return String.format(
                    Locale.ROOT,
                    "%,d events in the topics %s, over %.1f minutes of event time",
                    countEvents(),
                    listTopics(),
                    (double) events / eventsPerMinute);
        }
        return String.format(
                Locale.ROOT,
                "%,d events over %.1f minutes of event time, %,d users, %d symbols, %d partitions",
                events,
                profiles.contains(DatasetProfile.CARDS)
                        ? (double) CardPaymentGenerator.PERIOD.toMinutes()
                        : (double) events / eventsPerMinute,
                users,
                EventGenerator.SYMBOLS,
                profiles.size() * PARTITIONS);
    }
}
