package io.eventd.dashboard.deadletter;

import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.DeadLetterFilter;
import io.eventd.core.result.RejectionReason;
import io.eventd.kafka.DeadLetterTopic;
import io.eventd.kafka.TopicReader;
import io.eventd.redis.store.StatusReport.DeadLetterSummary;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Pages through the dead letter topic, newest first. It caches only the counts of each block of offsets, which tell the blocks
 * that a page must read. Not thread-safe.
 */
final class DeadLetterIndex {
    static final int BLOCK_SIZE = 2000;

    /** A request stops counting after this time, and a later one continues. */
    private static final long COUNT_BUDGET_NANOS = Duration.ofMillis(100).toNanos();

    /** The newest block may have grown, so counting a second one guarantees progress. */
    private static final int MIN_COUNTED_BLOCKS = 2;

    private record Block(TopicPartition partition, long startOffset, long endOffset) {
        long countOffsets() {
            return endOffset - startOffset;
        }
    }

    private record Category(RejectionReason reason, List<String> metrics) {}

    private final TopicReader reader;
    private final String topic;
    private final Map<Block, Map<Category, Long>> countsByBlock = new HashMap<>();

    DeadLetterIndex(TopicReader reader, String topic) {
        this.reader = reader;
        this.topic = topic;
    }

    /** @param maxEndOffsets by partition number; the dead letters from these offsets on are ignored */
    DeadLetterPage readPage(
            DeadLetterFilter filter, List<Long> maxEndOffsets, int offset, int limit, ResolutionCheck resolutions) {
        List<TopicPartition> partitions = reader.listPartitions(topic);
        Map<TopicPartition, Long> startOffsets = reader.fetchStartOffsets(partitions);
        Map<TopicPartition, Long> endOffsets =
                new HashMap<>(reader.fetchEndOffsets(partitions, TopicReader.EndOffsetMode.LAST_STABLE_OFFSET));
        countsByBlock
                .keySet()
                .removeIf(block -> block.startOffset() < startOffsets.getOrDefault(block.partition(), 0L)
                        || block.endOffset() > endOffsets.getOrDefault(block.partition(), 0L));
        endOffsets.replaceAll((partition, end) -> partition.partition() < maxEndOffsets.size()
                ? Math.min(end, maxEndOffsets.get(partition.partition()))
                : end);
        List<Block> blocks = partitions.stream()
                .flatMap(
                        partition -> listBlocks(
                                partition,
                                startOffsets.getOrDefault(partition, 0L),
                                endOffsets.getOrDefault(partition, 0L))
                                .stream())
                .toList();
        List<Block> countedBlocks = blocks.subList(0, countBlocks(blocks));

        Map<Category, Long> counts = new HashMap<>();
        countedBlocks.forEach(
                block -> getCounts(block).forEach((category, count) -> counts.merge(category, count, Long::sum)));
        Map<String, Long> countsByReason = new TreeMap<>();
        Map<String, Long> countsByMetric = new TreeMap<>();
        counts.forEach((category, count) -> {
            if (matchesCategory(new DeadLetterFilter(null, filter.metric()), category)) {
                countsByReason.merge(category.reason().label(), count, Long::sum);
            }
            if (matchesCategory(new DeadLetterFilter(filter.reason(), null), category)) {
                category.metrics().forEach(metric -> countsByMetric.merge(metric, count, Long::sum));
            }
        });
        List<DeadLetterPage.Entry> entries = readEntries(countedBlocks, filter, offset, limit, resolutions);
        return new DeadLetterPage(
                countMatches(filter, counts),
                countsByReason,
                countsByMetric,
                offset,
                partitions.stream()
                        .map(partition -> String.valueOf(endOffsets.get(partition)))
                        .collect(Collectors.joining("-")),
                blocks.stream()
                        .skip(countedBlocks.size())
                        .mapToLong(Block::countOffsets)
                        .sum(),
                resolutions.getWarning(),
                entries);
    }

    Optional<DeadLetter> findDeadLetter(int partitionNumber, long offset) {
        TopicPartition partition = new TopicPartition(topic, partitionNumber);
        List<TopicPartition> partitions = List.of(partition);
        if (!reader.listPartitions(topic).contains(partition)
                || offset < reader.fetchStartOffsets(partitions).getOrDefault(partition, 0L)
                || offset
                        >= reader.fetchEndOffsets(partitions, TopicReader.EndOffsetMode.LAST_STABLE_OFFSET)
                                .getOrDefault(partition, 0L)) {
            return Optional.empty();
        }
        List<DeadLetter> found = new ArrayList<>();
        readBlock(new Block(partition, offset, offset + 1), (_, deadLetter) -> found.add(deadLetter));
        return found.stream().findFirst();
    }

    /** Returns the blocks newest first. Their bounds are multiples of the block size, so that later requests reuse them. */
    private static List<Block> listBlocks(TopicPartition partition, long startOffset, long endOffset) {
        List<Block> blocks = new ArrayList<>();
        for (long end = endOffset; end > startOffset; end = blocks.getLast().startOffset()) {
            blocks.add(new Block(partition, Math.max(startOffset, (end - 1) / BLOCK_SIZE * BLOCK_SIZE), end));
        }
        return blocks;
    }

    /** Returns how many of the first {@code blocks} have counts afterwards. */
    private int countBlocks(List<Block> blocks) {
        Set<Block> currentBlocks = new HashSet<>(blocks);
        countsByBlock.keySet().removeIf(block -> block.countOffsets() < BLOCK_SIZE && !currentBlocks.contains(block));
        long startNanos = System.nanoTime();
        int readCount = 0;
        for (int i = 0; i < blocks.size(); i++) {
            if (!countsByBlock.containsKey(blocks.get(i))) {
                if (readCount++ >= MIN_COUNTED_BLOCKS && System.nanoTime() - startNanos > COUNT_BUDGET_NANOS) {
                    return i;
                }
                Map<Category, Long> counts = new HashMap<>();
                readBlock(
                        blocks.get(i),
                        (_, deadLetter) ->
                                counts.merge(new Category(deadLetter.reason(), deadLetter.metrics()), 1L, Long::sum));
                countsByBlock.put(blocks.get(i), counts);
            }
        }
        return blocks.size();
    }

    private List<DeadLetterPage.Entry> readEntries(
            List<Block> blocks, DeadLetterFilter filter, int offset, int limit, ResolutionCheck resolutions) {
        List<DeadLetterPage.Entry> entries = new ArrayList<>();
        long remainingOffset = offset;
        for (Block block : blocks) {
            long matchCount = countMatches(filter, getCounts(block));
            if (remainingOffset < matchCount && entries.size() < limit) {
                long toIndex = matchCount - remainingOffset;
                long fromIndex = toIndex - (limit - entries.size());
                entries.addAll(readMatches(block, filter, fromIndex, toIndex, resolutions)
                        .reversed());
            }
            remainingOffset = Math.max(0, remainingOffset - matchCount);
        }
        return entries;
    }

    /** Returns the block's matches from {@code fromIndex}, inclusive, to {@code toIndex}, exclusive, oldest first. */
    private List<DeadLetterPage.Entry> readMatches(
            Block block, DeadLetterFilter filter, long fromIndex, long toIndex, ResolutionCheck resolutions) {
        List<DeadLetterPage.Entry> matches = new ArrayList<>();
        AtomicLong nextIndex = new AtomicLong();
        readBlock(block, (record, deadLetter) -> {
            if (!filter.matchesRejection(deadLetter.reason(), deadLetter.metrics())) {
                return;
            }
            long index = nextIndex.getAndIncrement();
            if (index >= fromIndex && index < toIndex) {
                matches.add(new DeadLetterPage.Entry(
                        record.partition() + "-" + record.offset(),
                        record.timestamp(),
                        resolutions.checkResolved(deadLetter),
                        DeadLetterSummary.of(deadLetter)));
            }
        });
        return matches;
    }

    private void readBlock(Block block, BiConsumer<ConsumerRecord<byte[], byte[]>, DeadLetter> action) {
        reader.read(
                Map.of(block.partition(), block.startOffset()),
                Map.of(block.partition(), block.endOffset()),
                record ->
                        DeadLetterTopic.parseRecord(record).ifPresent(deadLetter -> action.accept(record, deadLetter)));
    }

    private Map<Category, Long> getCounts(Block block) {
        return Objects.requireNonNull(countsByBlock.get(block));
    }

    private static long countMatches(DeadLetterFilter filter, Map<Category, Long> counts) {
        return counts.entrySet().stream()
                .filter(count -> matchesCategory(filter, count.getKey()))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    private static boolean matchesCategory(DeadLetterFilter filter, Category category) {
        return filter.matchesRejection(category.reason(), category.metrics());
    }
}
