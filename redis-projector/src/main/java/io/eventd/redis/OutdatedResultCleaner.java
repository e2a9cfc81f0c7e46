package io.eventd.redis;

import io.eventd.kafka.TopicAdmin;
import io.eventd.redis.store.RedisConnectionProvider;
import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.ResultNamespace;
import io.eventd.redis.store.StoredOffsets;
import io.lettuce.core.ScriptOutputType;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.json.JsonMapper;

/**
 * Deletes the trailing results of a Redis that has been behind for so long that compaction may have removed tombstones
 * which it has not applied. Those groups would otherwise stay forever. A rebuild then restores the remaining groups.
 */
final class OutdatedResultCleaner {
    /** The margin covers the time that the projector then needs to catch up. */
    static final Duration MAX_AGE = TopicAdmin.TOMBSTONE_RETENTION.minusDays(1);

    private static final String SCRIPT = RedisConnectionProvider.loadScript("delete-outdated-results.lua");

    /** Keeps one invocation well within the consumer's {@code max.poll.interval.ms}. */
    private static final int MAX_SCRIPT_CALLS = 200;

    private OutdatedResultCleaner() {}

    /** Returns true if it deleted any result, and with it the stored offsets. More may then remain. */
    static boolean deleteOutdatedResults(RedisContext context, Set<String> metrics) {
        RedisKeys keys = context.keys();
        List<String> scriptKeys = List.of(keys.offsetsKey(), keys.watermarkKey(), keys.metricWatermarksKey());
        String[] arguments = {
            StoredOffsets.CAUGHT_UP_AT_FIELD,
            Long.toString(MAX_AGE.toSeconds()),
            JsonMapper.shared()
                    .writeValueAsString(metrics.stream()
                            .map(metric -> toScriptArgument(keys, metric))
                            .toList())
        };
        int callCount = 0;
        while (callCount < MAX_SCRIPT_CALLS
                && context.redis().<Boolean>runScript(SCRIPT, ScriptOutputType.BOOLEAN, scriptKeys, arguments)) {
            callCount++;
        }
        return callCount > 0;
    }

    private static Map<String, String> toScriptArgument(RedisKeys keys, String metric) {
        return Map.of(
                "result_key_prefix", keys.resultKey(metric, ResultNamespace.CURRENT, ""),
                "group_index_key", keys.groupIndexKey(metric, ResultNamespace.CURRENT),
                "versions_key", keys.versionsKey(metric, ResultNamespace.CURRENT));
    }
}
