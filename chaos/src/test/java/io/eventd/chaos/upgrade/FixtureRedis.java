package io.eventd.chaos.upgrade;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.eventd.core.config.Pipeline;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.codec.StringCodec;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Writes and reads a pipeline's Redis keys in a fixture's format, in which each character is one byte. */
record FixtureRedis(Pipeline pipeline) {
    /**
     * One key.
     *
     * @param expiresAt in epoch milliseconds, or null if the key does not expire
     * @param content a hash's fields, a sorted set's members with their scores, or a string under the empty name
     */
    record RedisKey(String name, String type, Long expiresAt, Map<String, String> content) {}

    /** Deletes all keys of the pipeline, and writes {@code keys}. */
    void replaceKeys(List<RedisKey> keys) {
        execute(redis -> {
            listKeyNames(redis).forEach(redis::del);
            keys.forEach(key -> writeKey(redis, key));
        });
    }

    List<RedisKey> readKeys() {
        List<RedisKey> keys = new ArrayList<>();
        execute(redis -> listKeyNames(redis).forEach(name -> keys.add(readKey(redis, name))));
        return keys;
    }

    private List<String> listKeyNames(RedisCommands<String, String> redis) {
        return redis.keys(pipeline.name() + ":*");
    }

    private static void writeKey(RedisCommands<String, String> redis, RedisKey key) {
        switch (key.type()) {
            case "hash" -> redis.hset(key.name(), key.content());
            case "zset" ->
                key.content().forEach((member, score) -> redis.zadd(key.name(), Double.parseDouble(score), member));
            default -> redis.set(key.name(), key.content().get(""));
        }
        if (key.expiresAt() != null) {
            redis.pexpireat(key.name(), key.expiresAt());
        }
    }

    private static RedisKey readKey(RedisCommands<String, String> redis, String name) {
        String type = redis.type(name);
        Map<String, String> content = new TreeMap<>();
        switch (type) {
            case "hash" -> content.putAll(redis.hgetall(name));
            case "zset" ->
                redis.zrangeWithScores(name, 0, -1)
                        .forEach(member ->
                                content.put(member.getValue(), new BigDecimal(member.getScore()).toPlainString()));
            default -> content.put("", redis.get(name));
        }
        long expiresAt = redis.pexpiretime(name);
        return new RedisKey(name, type, expiresAt < 0 ? null : expiresAt, content);
    }

    private void execute(Consumer<RedisCommands<String, String>> commands) {
        try (RedisClient client = RedisClient.create(pipeline.redis().uri());
                var connection = client.connect(new StringCodec(ISO_8859_1))) {
            commands.accept(connection.sync());
        }
    }
}
