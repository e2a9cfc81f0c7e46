package io.eventd.engine.dedupe;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.plan.SourceNode;
import io.eventd.engine.backfill.BackfillPlan;
import io.eventd.engine.stage.StageContext;
import io.eventd.engine.state.IndexedLogCache;
import io.eventd.engine.state.StageState;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * Assigns a namespace in keyed state to the live events of each source with {@code dedupe}, and to each of its backfills. The
 * assignment is stored by topic in every key group, because an upgrade may rename, reorder, add and remove sources.
 */
final class DedupeNamespaces {
    /** Part of the state key, so it must never change. */
    private static final String SINGLETON_NAME = "namespaces";

    private final StageContext context;
    private final IndexedLogCache cache;
    private final Map<String, Integer> restored;
    private final Map<String, Integer> assigned = new TreeMap<>();
    private int nextNamespace;

    /**
     * @param namespaceByTopic the key of a backfill's namespace is the topic, {@code @} and the backfill's id
     * @param nextNamespace no namespace is assigned twice, because an unused one may still have ids
     */
    record StoredNamespaces(
            @JsonProperty("byTopic") Map<String, Integer> namespaceByTopic,
            @JsonProperty("next") int nextNamespace) {}

    DedupeNamespaces(StageContext context, IndexedLogCache cache) {
        this.context = context;
        this.cache = cache;
        StoredNamespaces stored = readNamespaces(context);
        restored = stored.namespaceByTopic();
        nextNamespace = stored.nextNamespace();
    }

    /** @param backfill null for the ids of live events */
    DedupeStateStore openStore(SourceNode source, @Nullable BackfillPlan backfill) {
        List<String> keys = source.topics().stream()
                .map(topic -> backfill == null ? topic : topic + "@" + backfill.id())
                .toList();
        int namespace = keys.stream()
                .map(restored::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseGet(() -> nextNamespace++);
        keys.forEach(key -> assigned.put(key, namespace));
        return createStore(
                namespace, Objects.requireNonNull(source.config().dedupe()).withinMillis());
    }

    /** Returns the stores that still have ids, of the namespaces that {@link #openStore} has not assigned. */
    List<DedupeStateStore> openUnusedStores() {
        return IntStream.range(0, nextNamespace)
                .filter(namespace -> !assigned.containsValue(namespace))
                .mapToObj(namespace -> createStore(namespace, 0))
                .filter(DedupeStateStore::hasIds)
                .toList();
    }

    void saveAssignment() {
        byte[] json = JsonMapper.shared().writeValueAsBytes(new StoredNamespaces(assigned, nextNamespace));
        for (int keyGroup : context.keyGroups().listKeyGroups()) {
            context.state().putSingleton(keyGroup, SINGLETON_NAME, json);
        }
    }

    private DedupeStateStore createStore(int namespace, long withinMillis) {
        StageState state = context.state();
        int[] keyGroups = context.keyGroups().listKeyGroups();
        DedupeStateStore store =
                new DedupeStateStore(state.getTableRegistry("id-logs:" + namespace), keyGroups, cache, withinMillis);
        if (namespace == 0 && state.wasRestoredFromOlderFormat(keyGroups[0])) {
            for (int keyGroup : keyGroups) {
                Format2IdMigration.moveIds(state, keyGroup, store, cache);
            }
            cache.flush();
        }
        return store;
    }

    /** State of format 2 has no assignment, and its only source has namespace 0. */
    private static StoredNamespaces readNamespaces(StageContext context) {
        byte[] json = context.state().getSingleton(context.keyGroups().firstKeyGroup(), SINGLETON_NAME);
        return json == null
                ? new StoredNamespaces(
                        context.getRestoredEpoch().sources().getFirst().topics().stream()
                                .collect(Collectors.toMap(topic -> topic, topic -> 0)),
                        1)
                : JsonMapper.shared().readValue(json, StoredNamespaces.class);
    }
}
