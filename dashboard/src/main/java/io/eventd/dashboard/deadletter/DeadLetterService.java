package io.eventd.dashboard.deadletter;

import io.eventd.core.config.Pipeline;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.DeadLetterFilter;
import io.eventd.core.result.RejectionReason;
import io.eventd.dashboard.query.HttpStatusException;
import io.eventd.dashboard.query.JsonMappers;
import io.eventd.dashboard.query.QueryParameters;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.TopicReader;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Answers the requests for dead letters, one at a time. It connects to Kafka at the first one. Thread-safe. */
public final class DeadLetterService implements AutoCloseable {
    public static final List<String> PARAMETER_NAMES = List.of("reason", "metric", "before", "offset", "limit");

    private static final int DEFAULT_LIMIT = 50;
    private static final int MAX_LIMIT = 200;
    private static final long LOCK_TIMEOUT_SECONDS = 5;
    private static final Pattern ID = Pattern.compile("(\\d{1,9})-(\\d{1,18})");
    private static final Pattern END_OFFSETS = Pattern.compile("\\d{1,18}(-\\d{1,18}){0,999}");

    private final Pipeline pipeline;
    private final ResolutionReader resolutionReader;
    private final Lock lock = new ReentrantLock(true);
    private @Nullable Connection connection;

    private record Connection(TopicReader reader, DeadLetterIndex index) {}

    public DeadLetterService(Pipeline pipeline, ResolutionReader resolutionReader) {
        this.resolutionReader = resolutionReader;
        this.pipeline = pipeline;
    }

    /** Any metric name is accepted, because the dead letters of a removed metric remain. */
    public DeadLetterPage readPage(QueryParameters parameters) throws InterruptedException {
        List<String> reasons =
                Stream.of(RejectionReason.values()).map(RejectionReason::label).toList();
        DeadLetterFilter filter = new DeadLetterFilter(
                parameters.findChoice("reason", reasons).orElse(null),
                parameters.findText("metric").orElse(null));
        List<Long> endOffsets = parameters
                .findText("before")
                .filter(text -> !text.isEmpty())
                .map(DeadLetterService::parseEndOffsets)
                .orElse(List.of());
        int offset = parameters.getOffset();
        int limit = parameters.getInt("limit", 1, MAX_LIMIT, DEFAULT_LIMIT);
        return queryIndex(
                index -> index.readPage(filter, endOffsets, offset, limit, new ResolutionCheck(resolutionReader)));
    }

    /** Returns the JSON of the dead letter, with the additional field {@code resolved}. */
    public ObjectNode readDeadLetter(String id) throws InterruptedException {
        Matcher position = ID.matcher(id);
        Optional<ObjectNode> found = position.matches()
                ? queryIndex(index -> index.findDeadLetter(
                                Integer.parseInt(position.group(1)), Long.parseLong(position.group(2)))
                        .map(this::formatWithResolution))
                : Optional.empty();
        return found.orElseThrow(() -> new HttpStatusException(
                404, "There is no dead letter with the id " + id + ". Kafka may have deleted it."));
    }

    private ObjectNode formatWithResolution(DeadLetter deadLetter) {
        ObjectNode json = JsonMappers.EXACT.valueToTree(deadLetter);
        return json.put("resolved", new ResolutionCheck(resolutionReader).checkResolved(deadLetter));
    }

    private static List<Long> parseEndOffsets(String text) {
        if (!END_OFFSETS.matcher(text).matches()) {
            throw HttpStatusException.ofInvalidParameter(
                    "before", "must be the `before` value of an earlier response.");
        }
        return Stream.of(text.split("-", -1)).map(Long::valueOf).toList();
    }

    private <T> T queryIndex(Function<DeadLetterIndex, T> query) throws InterruptedException {
        if (pipeline.kafka().bootstrap().isEmpty()) {
            throw new HttpStatusException(
                    503,
                    "The dashboard cannot read all dead letters, because its pipeline file has no kafka.bootstrap.");
        }
        if (!lock.tryLock(LOCK_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
            throw new HttpStatusException(
                    503,
                    "Kafka has not answered an earlier request for dead letters within " + LOCK_TIMEOUT_SECONDS
                            + " seconds.");
        }
        try {
            if (connection == null) {
                TopicReader reader = TopicReader.open(KafkaClientFactory.of(pipeline));
                connection = new Connection(reader, new DeadLetterIndex(reader, pipeline.deadLettersTopic()));
            }
            return query.apply(connection.index());
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void close() {
        lock.lock();
        try {
            if (connection != null) {
                connection.reader().close();
            }
            resolutionReader.close();
        } finally {
            lock.unlock();
        }
    }
}
