package io.eventd.core.pipelinefile;

import io.eventd.core.config.KafkaSettings;
import io.eventd.core.config.RedisSettings;
import io.eventd.core.config.ReservedOptions;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** Parses {@code kafka}, {@code redis} and {@code flink}. They may contain secrets, so no message quotes a value. */
final class ConnectionConfigParser {
    static final List<String> KAFKA_SETTINGS = List.of("bootstrap", "properties");
    static final List<String> REDIS_SETTINGS = List.of("uri", "cluster");

    /** With YAML aliases, a small file can expand to a huge tree. */
    private static final int MAX_OPTIONS = 1000;

    private ConnectionConfigParser() {}

    static KafkaSettings parseKafka(ConfigNode kafka) {
        kafka.rejectUnknownKeys(KAFKA_SETTINGS);
        String bootstrap =
                String.join(",", kafka.get("bootstrap").getItemTexts()).replace(" ", "");
        if (!bootstrap.matches("(?:(?:\\w++://)?(?:[\\w.-]++|\\[[\\w:.%]++]):\\d{1,5}+(?:,|$))*+")) {
            kafka.get("bootstrap").reportError("expected host:port, or several of them, such as localhost:9092");
        }
        return new KafkaSettings(
                bootstrap, parseOptions(kafka.get("properties"), ",", ReservedOptions::checkKafkaProperty));
    }

    static RedisSettings parseRedis(ConfigNode redis) {
        redis.rejectUnknownKeys(REDIS_SETTINGS);
        boolean cluster = redis.get("cluster")
                .parseKeyword(KeyedStepParser.BOOLEANS)
                .map(Boolean::valueOf)
                .orElse(false);
        return new RedisSettings(
                redis.get("uri").parseWith(text -> parseRedisUri(text, cluster)).orElse(""), cluster);
    }

    static Map<String, String> parseFlinkOptions(ConfigNode flink) {
        return parseOptions(flink, ";", ReservedOptions::checkFlinkOption);
    }

    private static String parseRedisUri(String text, boolean cluster) {
        String[] schemeAndRest = (text.matches("(?s)[\\w+-]+://.*") ? text : "redis://" + text).split("://", 2);
        String scheme = schemeAndRest[0].toLowerCase(Locale.ROOT).replace("valkey", "redis");
        String address = schemeAndRest[1]
                .substring(schemeAndRest[1].lastIndexOf('@') + 1)
                .replaceFirst("(?s)[?#].*", "");
        if (scheme.contains("cluster") || (address.contains(",") && scheme.matches("rediss?") && !cluster)) {
            throw new IllegalArgumentException(
                    "for a Redis Cluster, set redis.cluster to true and write redis://host:port,host:port");
        }
        if (cluster && !(scheme.matches("rediss?") && address.matches("[^/]*(/0?)?"))) {
            throw new IllegalArgumentException(
                    "with redis.cluster, expected redis:// or rediss:// and no database other than 0");
        }
        if (!scheme.matches("rediss?(-sentinel)?|redis-socket")) {
            throw new IllegalArgumentException(
                    "expected a URI that starts with redis://, rediss:// or redis-sentinel://");
        }
        return scheme + "://" + schemeAndRest[1];
    }

    private static Map<String, String> parseOptions(
            ConfigNode section, String listSeparator, BiConsumer<String, String> validator) {
        Map<String, ConfigNode> nodes = new TreeMap<>();
        flattenOptions("", section, nodes);
        Map<String, String> options = new TreeMap<>();
        nodes.forEach((name, node) -> {
            String value = node.isSequence()
                    ? String.join(listSeparator, node.getItemTexts())
                    : node.getRawText().orElse("");
            try {
                validator.accept(name, value.strip());
            } catch (IllegalArgumentException e) {
                node.reportError(String.valueOf(e.getMessage()));
            }
            options.put(name, value);
        });
        return Collections.unmodifiableMap(options);
    }

    /** Names may be nested, as in Flink's own configuration file. */
    private static void flattenOptions(String prefix, ConfigNode section, Map<String, ConfigNode> nodes) {
        section.getEntries().forEach((key, node) -> {
            if (nodes.size() >= MAX_OPTIONS) {
                section.reportError("has more than " + MAX_OPTIONS + " options");
            } else if (node.isMapping() && !node.getEntries().isEmpty()) {
                flattenOptions(prefix + key.strip() + ".", node, nodes);
            } else if (nodes.putIfAbsent(prefix + key.strip(), node) != null) {
                node.reportError("is a duplicate");
            }
        });
    }
}
