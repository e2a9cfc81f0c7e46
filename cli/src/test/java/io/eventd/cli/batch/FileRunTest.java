package io.eventd.cli.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.cli.load.InputFiles;
import io.eventd.cli.service.ResourceScope;
import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.engine.InputMode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A run on the heap and a run through Kafka, Flink and Redis must have the same output. */
class FileRunTest {
    private static final String PIPELINE = """
            name: p
            sources:
              orders: {topics: [orders], time: {field: t, unit: s}, dedupe: {fields: [id], within: 1h}}
              users: {topics: [users], key: [id]}
              refunds: {topics: [refunds], time: {field: t, unit: s}}
            streams:
              enriched: {from: orders, lookup: {buyer: {table: users, key: [k]}}}
              unpaid: {from: orders, join: {refund: {from: refunds, match: refund.id = id, within: 1m}}}
              numbered: {from: orders, sequence: {by: [k]}, fields: {previous: lag(v)}}
            metrics:
              sliding: {from: orders, by: [k], window: {size: 2m, slide: 1m}, emit: live, values: {s: sum(v)}}
              sessions: {from: orders, by: [k], window: {gap: 20s}, values: {n: count(*)}}
              ranking: {from: orders, by: [k], window: 5m, values: {n: count(*)}, top: {n: 2, by: n}}
              trailing: {from: orders, by: [k], window: {last: 5m}, values: {n: count(distinct v)}}
              tiers: {from: enriched, by: [buyer.tier], values: {s: sum(v)}}
              joined: {from: unpaid, window: 5m, values: {n: count(*), refunded: count(refund.id)}}
              changes: {from: numbered, by: [k], values: {s: sum(previous)}}
              rows: {from: users, by: [tier], values: {n: count(*)}}
            """;

    /** U+FF5E precedes U+1F600 in UTF-8, and follows it in UTF-16. */
    private static final List<String> GROUPS = List.of("a", "B", "a:b", "", "\uff5e", "\ud83d\ude00");

    @TempDir
    Path directory;

    @Test
    void runThatExceedsItsHeapBudgetHasTheSameOutputOnFlink() throws IOException {
        assertSameOutput(InputMode.FILES);
    }

    @Test
    @Tag("slow")
    void runAsStreamHasTheSameOutputOnFlink() throws IOException {
        assertSameOutput(InputMode.FILES_AS_STREAM);
    }

    @Test
    void inputDoesNotCountAgainstHeapBudget() throws IOException {
        Pipeline pipeline = PipelineFile.parse("""
                name: padded
                source: {topics: [events], time: {field: t, unit: s}}
                metrics: {all: {values: {n: count(*)}}}
                """, "test", Map.of());
        String line = "{\"t\":1700000000,\"padding\":\"" + "x".repeat(1000) + "\"}";
        Path file = Files.write(directory.resolve("events.jsonl"), Collections.nCopies(1000, line));
        List<String> payloads = new ArrayList<>();

        try (InputFiles files = InputFiles.open(List.of(file), pipeline)) {
            new LocalRunOutput(pipeline, files, InputMode.FILES, directory, new MemoryBudget(Files.size(file) / 10))
                    .forEachResult("all", result -> payloads.add(result.payload()));
        }

        assertThat(payloads).containsExactly("{\"n\":1000}");
    }

    private void assertSameOutput(InputMode mode) throws IOException {
        Random random = new Random(1);
        List<Path> files = List.of(
                writeOrders("orders.1.jsonl", 0, random),
                writeOrders("orders.2.jsonl", 1000, random),
                Files.write(
                        directory.resolve("users.jsonl"),
                        IntStream.range(0, 20)
                                .mapToObj(index ->
                                        "{\"id\":\"%s\",\"tier\":%d}".formatted(GROUPS.get(index % 5), index % 3))
                                .toList()));

        List<String> heapOutput = runPipeline(files, mode, Long.MAX_VALUE);

        assertThat(heapOutput).hasSizeGreaterThan(200).anyMatch(line -> line.contains("bad-value"));
        // The output alone exceeds this budget, so the run on the heap is abandoned only after it has begun.
        long budgetBytes = heapOutput.stream().mapToLong(String::length).sum();
        assertThat(runPipeline(files, mode, budgetBytes)).isEqualTo(heapOutput);
    }

    /** Every 40th event is invalid, every 30th is repeated, and every 50th is five minutes behind. */
    private Path writeOrders(String name, int firstId, Random random) throws IOException {
        List<String> lines = new ArrayList<>();
        for (int index = 1; index <= 300; index++) {
            String line = "{\"id\":%d,\"t\":%d,\"k\":\"%s\",\"v\":%s}"
                    .formatted(
                            firstId + index,
                            1_700_000_000 + 4 * index + random.nextInt(8) - (index % 50 == 0 ? 300 : 0),
                            GROUPS.get(random.nextInt(GROUPS.size())),
                            index % 40 == 0 ? "\"x\"" : random.nextInt(100));
            lines.addAll(Collections.nCopies(index % 30 == 0 ? 2 : 1, line));
        }
        return Files.write(directory.resolve(name), lines);
    }

    /** Returns the results, the dead letters in sorted order, and the counters. */
    private static List<String> runPipeline(List<Path> files, InputMode mode, long budgetBytes) throws IOException {
        try (ResourceScope scope = new ResourceScope()) {
            FileRun run =
                    FileRun.execute(scope, PipelineFile.parse(PIPELINE, "test", Map.of()), files, mode, budgetBytes);
            List<String> lines = new ArrayList<>();
            run.forEachResult((_, result) -> lines.add(new String(result.toJson(), UTF_8)));
            List<String> deadLetters = new ArrayList<>();
            RunSummary summary = run.summarize(deadLetter -> deadLetters.add(deadLetter.partition() + " "
                    + deadLetter.offset() + " " + deadLetter.reason().label() + " " + deadLetter.metrics()));
            deadLetters.stream().sorted().forEach(lines::add);
            lines.add(summary.counters().toString());
            return lines;
        }
    }
}
