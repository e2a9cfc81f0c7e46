package io.eventd.engine.graph;

import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** Generates pipelines whose metrics have every kind of input and window, and edits them at random. */
final class RandomMetrics {
    private static final String TIME = "time: {field: t, unit: s, out-of-order: 5s, lateness: 20s}";
    private static final List<String> APPENDING_INPUTS = List.of("orders", "[orders, payments]", "priced");
    private static final List<String> RETRACTING_INPUTS = List.of("products", "paid", "numbered", "chained");
    private static final String SESSION = "window: {gap: 7s}";
    private static final String TRAILING = "window: {last: 2m}";
    private static final List<String> WINDOWS = List.of(
            "window: 10s",
            "window: {size: 30s, slide: 10s}",
            "window: {size: 1d, zone: Europe/Berlin}",
            SESSION,
            TRAILING,
            "");

    /** Each stream precedes those that it reads. */
    private static final List<String> STREAMS = List.of(
            "chained: {from: paid, lookup: {product: {table: products, key: k}}, fields: {x: product.v + x}}",
            "numbered: {from: orders, sequence: {by: k}, fields: {x: row_number() + lag(v)}}",
            "paid: {from: orders, join: {pay: {from: payments, match: k = pay.k, within: 12s}}, fields: {x: pay.v}}",
            "priced: {from: orders, lookup: {product: {table: products, key: k}}, fields: {x: product.v}}");

    private final Random random;
    private final boolean deduplicates;
    private final Map<String, String> definitionByName = new TreeMap<>();

    RandomMetrics(Random random) {
        this.random = random;
        deduplicates = random.nextBoolean();
        for (int index = 0; index < 3; index++) {
            addMetric();
        }
    }

    /** Returns the name of the new metric. */
    String addMetric() {
        String name = "m" + definitionByName.size();
        changeMetric(name);
        return name;
    }

    String chooseMetric() {
        return choose(List.copyOf(definitionByName.keySet()));
    }

    void changeMetric(String name) {
        String window = choose(WINDOWS);
        String from = choose(window.equals(SESSION) || random.nextBoolean() ? APPENDING_INPUTS : RETRACTING_INPUTS);
        List<String> settings = new ArrayList<>(List.of(
                "from: " + from, "by: [" + choose(List.of("k", "v % 3")) + "]", "where: v > " + random.nextInt(6)));
        if (!window.isEmpty()) {
            settings.add(window);
        }
        if (!window.isEmpty() && !window.equals(TRAILING)) {
            settings.add("ttl: 3d, emit: " + choose(List.of("live", "on-close")));
        }
        if (!window.equals(SESSION) && random.nextInt(4) == 0) {
            settings.add("top: {n: 2, by: n}");
        } else if (random.nextInt(4) == 0) {
            settings.add("having: n % 3 > 0");
        }
        String operand = RETRACTING_INPUTS.indexOf(from) > 0 || from.equals("priced") ? "x" : "v";
        settings.add("values: {n: count(*), s: sum(%1$s), d: count(distinct %1$s)}".formatted(operand));
        definitionByName.put(name, String.join(", ", settings));
    }

    /** Keeps the metric's windows and groups, so that the backfill replaces most results and withdraws a few. */
    void changeFilter(String name) {
        definitionByName.compute(
                name, (sameName, definition) -> definition.replaceFirst("v > \\d", "v > " + random.nextInt(9)));
    }

    private String choose(List<String> options) {
        return options.get(random.nextInt(options.size()));
    }

    Pipeline createPipeline() {
        return PipelineFile.parse(toString(), "test.yaml", Map.of());
    }

    /** Every source has a metric that is never edited, so that none is added or removed. */
    @Override
    public String toString() {
        StringBuilder yaml = new StringBuilder("""
                name: p
                sources:
                  orders: {topics: orders, TIME%s}
                  payments: {topics: payments, TIME}
                  products: {topics: products, key: k, TIME}
                metrics:
                  events: {from: [orders, payments], window: 10s, values: {n: count(*)}}
                  stock: {from: products, values: {n: sum(v)}}
                """.formatted(deduplicates ? ", dedupe: {fields: [id], within: 1m}" : "")
                .replace("TIME", TIME));
        definitionByName.forEach((name, definition) -> yaml.append("  %s: {%s}\n".formatted(name, definition)));
        List<String> readStreams = new ArrayList<>();
        for (String stream : STREAMS) {
            if ((yaml.toString() + readStreams).contains("from: " + stream.substring(0, stream.indexOf(':')))) {
                readStreams.add(stream);
            }
        }
        return readStreams.isEmpty() ? yaml.toString() : yaml + "streams: {" + String.join(", ", readStreams) + "}";
    }
}
