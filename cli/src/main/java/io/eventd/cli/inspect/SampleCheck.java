package io.eventd.cli.inspect;

import io.eventd.cli.load.DryRunDecoder;
import io.eventd.cli.load.InputFiles;
import io.eventd.core.event.Event;
import io.eventd.core.event.RecordHeaders;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.metric.KeyedInput;
import io.eventd.core.metric.MetricRowCursor;
import io.eventd.core.result.RejectedException;
import io.eventd.formats.EventFile;
import io.eventd.formats.MissingFieldDetector;
import io.eventd.formats.spi.FileRecord;
import io.eventd.kafka.ConsumerRecordAdapter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * The result of evaluating a pipeline on a sample of a file or a topic. It has no stream time, so
 * no event is late. It keeps no state, so it stops at a table, a lookup, a join or a sequence.
 *
 * @param truncated whether a file has more events after the sample
 * @param matchCounts the number of events that each metric or keyed operator would take, by its name
 */
public record SampleCheck(
        long eventCount,
        boolean truncated,
        Map<String, Long> matchCounts,
        RejectionSummary rejections,
        List<MissingFieldDetector.MissingField> missingFields,
        Optional<String> changelogHint) {
    private static final int MAX_EVENTS = 100_000;

    public static SampleCheck of(InputFiles.Input input) {
        Evaluation evaluation = new Evaluation(input.source());
        EventFile file = input.file();
        FileRecord next = file.readRecord();
        for (; next != null && evaluation.eventCount < MAX_EVENTS; next = file.readRecord()) {
            evaluation.missingFieldDetector.addRecord(next.value(), next.layoutHeader());
            evaluation.eventCount += evaluation.decoder.decodeAll(
                    input.topic(),
                    next,
                    evaluation::addEvent,
                    evaluation.createRejectionHandler(file.getName() + ":" + next.lineNumber()));
        }
        return evaluation.toResult(next != null);
    }

    public static SampleCheck of(CompiledSource source, List<ConsumerRecord<byte[], byte[]>> records) {
        Evaluation evaluation = new Evaluation(source);
        for (ConsumerRecord<byte[], byte[]> record : records) {
            evaluation.missingFieldDetector.addRecord(
                    record.value(), ConsumerRecordAdapter.findHeader(record, RecordHeaders.LAYOUT));
            evaluation.eventCount += evaluation.decoder.decodeAll(
                    record,
                    evaluation::addEvent,
                    evaluation.createRejectionHandler(
                            "partition " + record.partition() + ", offset " + record.offset()));
        }
        return evaluation.toResult(false);
    }

    private static final class Evaluation {
        private final CompiledSource source;
        private final MissingFieldDetector missingFieldDetector;
        private final DryRunDecoder decoder;
        private final Map<String, Predicate<Event>> consumers;
        private final Map<String, Long> matchCounts = new LinkedHashMap<>();
        private final RejectionSummary rejections = new RejectionSummary(1);
        private long eventCount;

        Evaluation(CompiledSource source) {
            this.source = source;
            missingFieldDetector = MissingFieldDetector.of(source);
            decoder = new DryRunDecoder(source);
            consumers = listConsumers(source);
            consumers.keySet().forEach(name -> matchCounts.put(name, 0L));
        }

        void addEvent(Event event) {
            source.beginEvent();
            countMatches(event, consumers, matchCounts);
        }

        BiConsumer<Event, RejectedException> createRejectionHandler(String location) {
            return (event, rejection) -> rejections.addRejection(
                    rejection.reason(),
                    () -> new RejectionSummary.Sample(location, rejection.detail(), decoder.getDisplayValue(event)));
        }

        SampleCheck toResult(boolean truncated) {
            return new SampleCheck(
                    eventCount,
                    truncated,
                    matchCounts,
                    rejections,
                    missingFieldDetector.findMissingFields(),
                    missingFieldDetector.findChangelogHint());
        }
    }

    /** Returns, by the name of each consumer of the source, a test of whether it takes an event. */
    private static Map<String, Predicate<Event>> listConsumers(CompiledSource source) {
        Map<String, Predicate<Event>> consumers = new LinkedHashMap<>();
        source.consumers()
                .metrics()
                .forEach(consumer -> consumers.put(
                        consumer.metric().metric().name(), new MetricRowCursor(consumer.paths())::evaluateRows));
        source.consumers().keyedInputs().forEach(input -> consumers.put(formatName(input), input::evaluateKeys));
        return consumers;
    }

    /** Evaluates every consumer, and then throws the first rejection, if any. */
    private static void countMatches(
            Event event, Map<String, Predicate<Event>> consumers, Map<String, Long> matchCounts) {
        RejectedException firstRejection = null;
        for (Map.Entry<String, Predicate<Event>> consumer : consumers.entrySet()) {
            try {
                if (consumer.getValue().test(event)) {
                    matchCounts.merge(consumer.getKey(), 1L, Long::sum);
                }
            } catch (RejectedException rejection) {
                firstRejection = firstRejection == null ? rejection : firstRejection;
            }
        }
        if (firstRejection != null) {
            throw firstRejection;
        }
    }

    private static String formatName(KeyedInput input) {
        return (input.inputIndex() == 0 ? "" : "the other side of ")
                + OperatorCostFormatter.formatName(input.operator());
    }
}
