package io.eventd.dashboard;

import static io.eventd.testing.Waits.waitUntil;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.result.MetricRecord;
import io.eventd.dashboard.live.SseBroadcaster;
import io.eventd.dashboard.query.ResultRepository;
import io.eventd.dashboard.status.StatusReader;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SseBroadcasterTest {
    private static final String DEFINITIONS = """
            source: {topics: [events]}
            metrics:
              pulses: {values: {beats: count(*)}}
            """;

    private StoredResultsFixture fixture;
    private ResultRepository repository;
    private SseBroadcaster broadcaster;

    /** Its first flush blocks until it is released, like a write to a full socket. */
    private final class BlockingClient extends ByteArrayOutputStream {
        final CompletableFuture<Void> blocked = new CompletableFuture<>();
        final CompletableFuture<Void> released = new CompletableFuture<>();

        BlockingClient connect() {
            new Thread(new FutureTask<>(() -> {
                        broadcaster.serveClient(this);
                        return this;
                    }))
                    .start();
            return this;
        }

        @Override
        public void flush() {
            blocked.complete(null);
            released.join();
        }

        boolean hasReceived(int beats) {
            return toString(UTF_8).contains("{\"beats\":" + beats + "}");
        }

        /** Waits for the texts in this order, and then discards what it has received. */
        void awaitTexts(String... texts) {
            waitUntilAsserted(() -> assertThat(toString(UTF_8)).containsSubsequence(texts));
            reset();
        }
    }

    @BeforeEach
    void startServices(@TempDir Path directory) {
        fixture = new StoredResultsFixture(directory, DEFINITIONS);
        fixture.writeLiveReport(fixture.pipeline);
        repository = new ResultRepository(fixture.pipeline);
        broadcaster = new SseBroadcaster(repository, new StatusReader(repository));
    }

    @AfterEach
    void stopServices() {
        broadcaster.close();
        repository.close();
        fixture.close();
    }

    @Test
    void stalledClientBlocksNoOtherAndSkipsToLatestSnapshot() {
        BlockingClient slow = new BlockingClient().connect();
        waitUntil(slow.blocked::isDone);
        BlockingClient fast = connectReadingClient();
        for (int beats : new int[] {1, 2}) {
            writeTotal(beats);
            waitUntil(() -> fast.hasReceived(beats));
        }
        assertThat(slow.hasReceived(2)).isFalse();

        slow.released.complete(null);
        waitUntil(() -> slow.hasReceived(2));
        assertThat(slow.hasReceived(1)).isFalse();
    }

    @Test
    void resendsPanelsAfterUpgradeAndReportsFlushedAndHangingRedis() throws Exception {
        writeTotal(7);
        BlockingClient client = connectReadingClient();
        client.awaitTexts("{\"beats\":7}", "\"state\":\"live\"");

        fixture.writeLiveReport(fixture.parsePipeline(DEFINITIONS + "  added: {values: {n: count(*)}}"));
        client.awaitTexts("event: definitions", "{\"beats\":7}", "{\"metric\":\"added\"");

        fixture.redis.commands().flushall();
        assertThat(fixture.getJson("api/status").path("state").asString()).isNotEqualTo("live");
        client.awaitTexts("\"reason\":\"pending\"", "\"state\":\"rebuilding\",\"cause\":\"data-loss\"");

        fixture.redis.commands().clientPause(4000);
        assertThat(fixture.sendGet("api/status"))
                .contains(" 503 ", "\"state\":\"stale\"", "\"error\":\"Redis has not responded");
        client.awaitTexts("\"cause\":\"redis-timeout\"");
    }

    @Test
    void reportsStaleWhilePanelReadIsBlockedAndStatusIsLive() {
        writeTotal(1);
        BlockingClient client = connectReadingClient();
        client.awaitTexts("{\"beats\":1}", "\"state\":\"live\"");

        // Each read of the panels takes this lock, and a read of the status does not.
        synchronized (repository.topNService()) {
            awaitTextWhileReporting(client, "\"state\":\"stale\",\"cause\":\"slow-read\"");
        }
        awaitTextWhileReporting(client, "\"state\":\"live\"");
    }

    private void awaitTextWhileReporting(BlockingClient client, String text) {
        waitUntilAsserted(() -> {
            fixture.writeLiveReport(fixture.pipeline);
            assertThat(client.toString(UTF_8)).contains(text);
        });
        client.reset();
    }

    private BlockingClient connectReadingClient() {
        BlockingClient client = new BlockingClient().connect();
        client.released.complete(null);
        return client;
    }

    private void writeTotal(int beats) {
        fixture.writeResults(
                false,
                List.of(new MetricRecord(
                        "pulses", "global", "global", null, null, false, 1, beats, "{\"beats\":" + beats + "}")));
    }
}
