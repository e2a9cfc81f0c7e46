package io.eventd.aggregator.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.journal.DefinitionHistory;
import io.eventd.engine.watermark.PartitionStreamTime;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.flink.api.connector.source.ReaderInfo;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PartitionEnumeratorTest {
    private static final long CHECKPOINT_ID = 7;

    private final List<BiConsumer<Object, @Nullable Throwable>> asyncHandlers = new ArrayList<>();
    private final List<StreamTimeSyncRequest> requests = new ArrayList<>();
    private final List<Object> assignments = new ArrayList<>();
    private final PartitionEnumerator enumerator = createEnumerator();

    @BeforeEach
    void startCheckpoint() {
        enumerator.start();
        enumerator.snapshotState(CHECKPOINT_ID);
        assertThat(requests).as("the sync that precedes the snapshot").hasSize(1);
        enumerator.handleSourceEvent(
                0, new StreamTimeSyncRequest.Response(requests.remove(0).syncId(), StreamTimesBySource.EMPTY, false));
        discoverSplit();
        fireTick();
    }

    @Test
    void sendsNoEventWhileCheckpointIsPending() {
        enumerator.notifyCheckpointComplete(CHECKPOINT_ID - 1);
        fireTick();

        assertThat(requests).isEmpty();
        assertThat(assignments).isEmpty();
    }

    @Test
    void resumesAfterCompletedCheckpoint() {
        enumerator.notifyCheckpointComplete(CHECKPOINT_ID);
        assertEventsResume();
    }

    @Test
    void resumesAfterAbortedCheckpoint() {
        enumerator.notifyCheckpointAborted(CHECKPOINT_ID);
        assertEventsResume();
    }

    @Test
    void resumesAfterReaderRestart() {
        enumerator.addReader(0);
        assertEventsResume();
    }

    private void assertEventsResume() {
        fireTick();
        assertThat(requests).hasSize(1);
        assertThat(assignments).hasSize(1);
    }

    private void discoverSplit() {
        var split = new PartitionSplit(
                "events", 0, "id", 0, 0, true, PartitionStreamTime.State.INITIAL, 0, null, 0, List.of());
        asyncHandlers.get(0).accept(List.of(split), null);
    }

    private void fireTick() {
        asyncHandlers.get(1).accept(true, null);
    }

    @SuppressWarnings("unchecked") // The proxy receives its arguments as objects.
    private PartitionEnumerator createEnumerator() {
        ClassLoader loader = getClass().getClassLoader();
        var context = (SplitEnumeratorContext<PartitionSplit>) Proxy.newProxyInstance(
                loader,
                new Class<?>[] {SplitEnumeratorContext.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "currentParallelism" -> 1;
                    case "registeredReaders" -> Map.of(0, new ReaderInfo(0, "localhost"));
                    case "callAsync" -> asyncHandlers.add((BiConsumer<Object, @Nullable Throwable>) arguments[1]);
                    case "sendEventToSourceReader" -> requests.add((StreamTimeSyncRequest) arguments[1]);
                    case "assignSplits" -> assignments.add(arguments[0]);
                    default -> throw new UnsupportedOperationException(method.getName());
                });
        var admin = (Admin) Proxy.newProxyInstance(loader, new Class<?>[] {Admin.class}, (proxy, method, arguments) -> {
            throw new UnsupportedOperationException(method.getName());
        });
        return new PartitionEnumerator(
                context,
                new PartitionDiscoverer(admin, List.of(), List.of()),
                new InputOutageLogger("localhost:9092", List.of("events")),
                new EnumeratorState(
                        new DefinitionHistory(0, Map.of(), List.of(), Map.of(), false), Set.of(), List.of()));
    }
}
