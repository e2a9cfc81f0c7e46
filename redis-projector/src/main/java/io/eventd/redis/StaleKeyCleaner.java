package io.eventd.redis;

import io.eventd.core.result.RetentionPolicy;
import io.eventd.redis.batch.RetentionPolicies;
import io.eventd.redis.store.RedisConnectionProvider;
import io.eventd.redis.store.RedisKeys;
import io.lettuce.core.ScriptOutputType;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/** Deletes the keys of a kind that {@code keep} no longer lists. They would never be updated again. */
final class StaleKeyCleaner {
    private static final String SCRIPT = RedisConnectionProvider.loadScript("delete-stale-keys.lua");

    private StaleKeyCleaner() {}

    /** Deletes a bounded number of keys. Returns true if more may remain. */
    static boolean deleteStaleKeys(RedisConnectionProvider redis, RedisKeys keys, RetentionPolicies policies) {
        List<Map<String, Object>> metrics = policies.byMetric().entrySet().stream()
                .map(entry -> toScriptArgument(keys, entry.getKey(), entry.getValue()))
                .toList();
        return redis.runScript(
                SCRIPT,
                ScriptOutputType.BOOLEAN,
                List.of(),
                Long.toString(policies.firstCheckpointId()),
                JsonMapper.shared().writeValueAsString(metrics));
    }

    private static Map<String, Object> toScriptArgument(RedisKeys keys, String metric, RetentionPolicy policy) {
        return Map.of(
                "keeps_windows", policy.keepsWindows(),
                "keeps_latest", policy.keepsLatest(),
                "metadata_key", keys.metadataKey(metric),
                "window_index_key", keys.windowIndexKey(metric),
                "window_expiries_key", keys.windowExpiriesKey(metric),
                "group_expiries_key", keys.groupExpiriesKey(metric),
                "result_key_prefix", keys.resultKeyPrefix(metric),
                "group_index_key_prefix", keys.groupIndexKeyPrefix(metric),
                "versions_key_prefix", keys.versionsKeyPrefix(metric));
    }
}
