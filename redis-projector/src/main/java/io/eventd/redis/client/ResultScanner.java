package io.eventd.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.redis.store.RedisConnectionProvider;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.ResultNamespace;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.output.CommandOutput;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Visits every result of some namespaces. It pipelines its commands and decodes no text, so Redis and the visitor work at
 * the same time. No command blocks Redis for more than one page. An instance is used once.
 */
public final class ResultScanner {
    private static final int PAGE_SIZE = 1000;
    private static final int MAX_PENDING_PAGES = 3;

    /** Each session start is a namespace, so there may be many small ones. */
    private static final int PIPELINED_NAMESPACES = 100;

    /** Receives the groups of each namespace in the order of their bytes. */
    public interface Visitor {
        /** Returns true if the value of {@code group} is to be read, and passed to {@link #visitValue}. */
        boolean visitGroup(ResultNamespace namespace, byte[] group);

        /**
         * Is not called for a result that has expired.
         *
         * @param value the payload or, in {@link ResultNamespace#LATEST}, the whole record
         */
        void visitValue(ResultNamespace namespace, byte[] group, byte[] value);
    }

    private static final class Page {
        private final List<ResultNamespace> namespaces = new ArrayList<>(PAGE_SIZE);
        private final List<byte[]> groups = new ArrayList<>(PAGE_SIZE);
        private final CommandArgs<String, String> resultKeys = new CommandArgs<>(StringCodec.UTF8);
    }

    private record PendingPage(Page page, RedisFuture<List<byte @Nullable []>> values) {}

    private final RedisConnectionProvider redis;
    private final RedisKeys keys;
    private final String metric;
    private final Visitor visitor;
    private final Deque<PendingPage> pendingPages = new ArrayDeque<>();
    private Page page = new Page();

    ResultScanner(RedisConnectionProvider redis, RedisKeys keys, String metric, Visitor visitor) {
        this.redis = redis;
        this.keys = keys;
        this.metric = metric;
        this.visitor = visitor;
    }

    void scanNamespaces(Stream<ResultNamespace> namespaces) {
        namespaces.gather(Gatherers.windowFixed(PIPELINED_NAMESPACES)).forEachOrdered(batch -> {
            var firstGroups = batch.stream()
                    .map(namespace -> requestGroups(namespace, null))
                    .toList();
            for (int i = 0; i < batch.size(); i++) {
                scanNamespace(batch.get(i), firstGroups.get(i));
            }
        });
        requestValues();
        pendingPages.forEach(this::visitValues);
    }

    private void scanNamespace(ResultNamespace namespace, RedisFuture<List<byte @Nullable []>> firstGroups) {
        byte[] keyPrefix = keys.resultKey(metric, namespace, "").getBytes(UTF_8);
        for (var request = firstGroups; request != null; ) {
            List<byte @Nullable []> groups = redis.awaitReply(request);
            request = groups.size() < PAGE_SIZE ? null : requestGroups(namespace, groups.getLast());
            for (byte[] group : groups) {
                if (visitor.visitGroup(namespace, Objects.requireNonNull(group))) {
                    addToPage(namespace, group, keyPrefix);
                }
            }
        }
    }

    private void addToPage(ResultNamespace namespace, byte[] group, byte[] keyPrefix) {
        page.namespaces.add(namespace);
        page.groups.add(group);
        page.resultKeys.add(concatenateBytes(keyPrefix, group));
        if (page.groups.size() == PAGE_SIZE) {
            requestValues();
        }
        if (pendingPages.size() > MAX_PENDING_PAGES) {
            visitValues(pendingPages.removeFirst());
        }
    }

    private RedisFuture<List<byte @Nullable []>> requestGroups(ResultNamespace namespace, byte @Nullable [] after) {
        CommandArgs<String, String> arguments = new CommandArgs<>(StringCodec.UTF8)
                .addKey(keys.groupIndexKey(metric, namespace))
                .add(after == null ? new byte[] {'-'} : concatenateBytes(new byte[] {'('}, after))
                .add("+")
                .add("LIMIT")
                .add(0)
                .add(PAGE_SIZE);
        return redis.sendCommand(CommandType.ZRANGEBYLEX, new BytesListOutput(), arguments);
    }

    private void requestValues() {
        if (!page.groups.isEmpty()) {
            pendingPages.add(
                    new PendingPage(page, redis.sendCommand(CommandType.MGET, new BytesListOutput(), page.resultKeys)));
            page = new Page();
        }
    }

    private void visitValues(PendingPage pending) {
        List<byte @Nullable []> values = redis.awaitReply(pending.values());
        for (int i = 0; i < values.size(); i++) {
            byte[] value = values.get(i);
            if (value != null) {
                visitor.visitValue(
                        pending.page().namespaces.get(i), pending.page().groups.get(i), value);
            }
        }
    }

    private static byte[] concatenateBytes(byte[] prefix, byte[] suffix) {
        byte[] bytes = Arrays.copyOf(prefix, prefix.length + suffix.length);
        System.arraycopy(suffix, 0, bytes, prefix.length, suffix.length);
        return bytes;
    }

    /** An array reply as bytes, on a connection whose codec is for text. */
    private static final class BytesListOutput extends CommandOutput<String, String, List<byte @Nullable []>> {
        BytesListOutput() {
            super(StringCodec.UTF8, new ArrayList<>());
        }

        @Override
        public void set(@Nullable ByteBuffer buffer) {
            byte[] bytes = null;
            if (buffer != null) {
                bytes = new byte[buffer.remaining()];
                buffer.get(bytes);
            }
            output.add(bytes);
        }
    }
}
