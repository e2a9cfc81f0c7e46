package io.eventd.audit;

import io.eventd.core.config.Pipeline;
import io.eventd.core.pipelinefile.PipelineFile;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/** Generates pipelines that use every feature, for the events of {@link RandomEventGenerator}. */
final class RandomPipelineGenerator {
    private static final List<String> NUMERIC_EXPRESSIONS = List.of(
            "count(amount)",
            "count(distinct user)",
            "count(distinct tag) filter (where kind = 'a')",
            "sum(amount)",
            "sum(amount) filter (where amount > 20) / count(*)",
            "avg(amount)",
            "floor(avg(_timestamp - _time))",
            "stddev(amount)",
            "stddev_pop(amount)",
            "variance(amount)",
            "var_pop(amount)",
            "median(amount)",
            "count_if(amount > 20)",
            "count(distinct user, tag)",
            "sum_distinct(amount)",
            "min(amount)",
            "max(_time) - min(_time)",
            "approx_count_distinct(id)",
            "percentile(amount, 0.5)",
            "round(percentile(amount, 0.9) * 2, 1)",
            "percentile(amount, 0.75) - percentile(amount, 0.25)");
    private static final List<String> OTHER_EXPRESSIONS = List.of(
            "max(tag)",
            "bool_or(amount > 40)",
            "bool_and(kind <> 'b')",
            "min(user)",
            "first(tag)",
            "last(detail)",
            "last(id) filter (where kind <> 'b')",
            "min_by(id, amount)",
            "max_by(tag, kind)",
            "recent(tag, 3)",
            "recent(user, 2)",
            "max(detail.depth)",
            "case when percentile(amount, 0.5) > 25 then 'high' else 'low' end");

    private final SeededRandom random;

    /** The time scale: one second, or three hours so that calendar windows close. */
    final long unitMillis;

    private final String name;
    private final Map<String, Map<String, Object>> sources = new LinkedHashMap<>();
    private final Map<String, Map<String, Object>> streams = new LinkedHashMap<>();
    private final List<Map<String, String>> timeSettings = new ArrayList<>();
    private final Map<String, Map<String, Object>> metrics = new LinkedHashMap<>();

    /** The text of every pipeline file generated so far. */
    final List<String> generatedFiles = new ArrayList<>();

    /** @param usesKeyedOperators whether most metrics read tables, lookups, joins and sequences */
    RandomPipelineGenerator(String name, boolean usesKeyedOperators, SeededRandom random) {
        this.name = name;
        this.random = random;
        this.unitMillis = random.nextChance(65) ? 1000 : 3 * 3_600_000;
        String zone = random.choose("UTC", "America/New_York", "Asia/Kolkata");
        addSource("first", random.nextChance(50) ? List.of(name + "-in") : List.of(name + "-z", name + "-in"), zone);
        if (random.nextChance(70)) {
            addSource("second", List.of(name + "-other"), zone);
        }
        streams.put("lines", generateUnnestStream());
        if (usesKeyedOperators) {
            addKeyedOperators(zone);
        }
        for (int i = 0; i < 10; i++) {
            metrics.put("m" + i, generateMetric());
        }
    }

    private void addSource(String sourceName, List<String> topics, String zone) {
        Map<String, Object> source = new LinkedHashMap<>();
        Map<String, String> time = new LinkedHashMap<>();
        sources.put(sourceName, source);
        timeSettings.add(time);
        source.put("topics", topics);
        source.put("time", time);
        time.put("field", "t");
        if (random.nextChance(40)) {
            source.put(
                    "fields",
                    Map.of("at", "coalesce(t, time)", "amount", "amount * 2", "kind", "coalesce(_headers.kind, kind)"));
            time.put("field", "at");
        }
        time.put("zone", zone);
        randomizeTimeSettings(time);
        if (random.nextChance(45)) {
            source.put(
                    "dedupe",
                    Map.of(
                            "fields",
                            random.nextChance(70) ? List.of("id") : List.of("id", "kind"),
                            "within",
                            generateDuration(3, 30)));
        }
    }

    private void addKeyedOperators(String zone) {
        RandomStreamGenerator streamGenerator = new RandomStreamGenerator(random, this::generateDuration);
        for (int i = random.nextIntInclusive(2, 4); i > 0; i--) {
            streams.put("keyed" + i, streamGenerator.generateStream(listInputNames()));
        }
        streams.put("rows", streamGenerator.generateTableStream());
        Map<String, String> profileTime = new LinkedHashMap<>(Map.of("zone", zone, "out-of-order", "1s"));
        putWithChance(profileTime, 60, "field", "t");
        sources.put(
                "profiles",
                Map.of(
                        "topics",
                        List.of(name + RandomTableGenerator.PROFILES_SUFFIX),
                        "key",
                        List.of("user"),
                        "time",
                        profileTime));
        sources.put(
                "accounts",
                Map.of(
                        "topics",
                        List.of(name + RandomTableGenerator.ACCOUNTS_SUFFIX),
                        "key",
                        List.of("user"),
                        "changelog",
                        "debezium",
                        "time",
                        Map.of("zone", zone, "out-of-order", "1s")));
    }

    private List<String> listInputNames() {
        return Stream.concat(sources.keySet().stream(), streams.keySet().stream())
                .toList();
    }

    private List<String> chooseMetricInputs() {
        List<String> keyedNames = streams.keySet().stream()
                .filter(stream -> stream.startsWith("keyed"))
                .toList();
        return chooseInputs(keyedNames.isEmpty() || random.nextChance(40) ? listInputNames() : keyedNames);
    }

    private boolean retracts(String inputName) {
        Map<String, Object> stream = streams.get(inputName);
        return stream == null
                ? sources.get(inputName).containsKey("key")
                : stream.containsKey("join")
                        || stream.containsKey("sequence")
                        || Stream.of(stream.get("from"))
                                .flatMap(from -> from instanceof List<?> names ? names.stream() : Stream.of(from))
                                .anyMatch(from -> retracts((String) from));
    }

    private Map<String, Object> generateUnnestStream() {
        Map<String, Object> stream = new LinkedHashMap<>();
        stream.put(
                "from",
                chooseInputs(sources.keySet().stream()
                        .filter(source -> !retracts(source))
                        .toList()));
        stream.put("unnest", Map.of("item", "items"));
        stream.put(
                "fields", Map.of("amount", random.choose("item.price", "item.price * amount"), "tag", "item.tags[0]"));
        putWithChance(stream, 50, "where", random.choose("item is not null", "amount > 5"));
        return stream;
    }

    private List<String> chooseInputs(List<String> names) {
        return random.sample(Math.min(names.size(), random.nextChance(60) ? 1 : 2), names);
    }

    /** A pipeline file must read each of its sources and streams. */
    private void addMetricsForUnreadInputs() {
        for (String inputName : listInputNames()) {
            String readers = JsonMapper.shared().writeValueAsString(List.of(streams.values(), metrics.values()));
            if (!readers.contains('"' + inputName + '"')) {
                metrics.put("of-" + inputName, generateMetric(List.of(inputName)));
            }
        }
    }

    Pipeline buildPipeline() {
        addMetricsForUnreadInputs();
        String text = JsonMapper.shared()
                .writeValueAsString(Map.of("name", name, "sources", sources, "streams", streams, "metrics", metrics));
        generatedFiles.add(text);
        return PipelineFile.parse(text, "random.yaml", Map.of());
    }

    /** Adds a metric, changes or removes others, and may change the time settings and the stream. */
    Pipeline mutatePipeline() {
        if (random.nextChance(50)) {
            timeSettings.forEach(this::randomizeTimeSettings);
        }
        if (random.nextChance(50)) {
            streams.put("lines", generateUnnestStream());
        }
        for (String metricName : random.sample(6, List.copyOf(metrics.keySet()))) {
            Map<String, Object> metric = metrics.get(metricName);
            boolean windowed = metric.get("window") instanceof Map<?, ?> window && !window.containsKey("last");
            if (random.nextChance(25)) {
                metrics.remove(metricName);
            } else if (windowed && random.nextChance(50)) {
                putWithChance(metric, 70, "lateness", generateDuration(0, 40));
                putWithChance(metric, 30, "ttl", random.choose("never", "2h"));
                putWithChance(metric, 30, "keep", List.of(random.choose("latest", "windows")));
            } else {
                metrics.put(metricName, generateMetric());
            }
        }
        metrics.put("added" + generatedFiles.size(), generateMetric());
        return buildPipeline();
    }

    private void randomizeTimeSettings(Map<String, String> time) {
        time.put("out-of-order", random.nextChance(60) ? random.choose("0s", "1s") : generateDuration(2, 6));
        time.put("lateness", generateDuration(0, 15));
        time.put("idle", random.choose("1s", "1h"));
    }

    private Map<String, Object> generateMetric() {
        return generateMetric(null);
    }

    /** @param inputNames null for random ones */
    private Map<String, Object> generateMetric(List<String> inputNames) {
        Map<String, Object> metric = new LinkedHashMap<>();
        Map<String, String> window = generateWindow();
        List<String> by = random.sample(
                random.nextIntInclusive(0, 2), List.of("user", "kind", "tag", "upper(kind)", "detail.depth"));
        Map<String, String> values = new LinkedHashMap<>();
        values.put("n", "count(*)");
        values.put("x", random.choose(NUMERIC_EXPRESSIONS));
        random.sample(random.nextIntInclusive(0, 2), NUMERIC_EXPRESSIONS)
                .forEach(value -> values.put("v" + values.size(), value));
        random.sample(random.nextIntInclusive(0, 2), OTHER_EXPRESSIONS)
                .forEach(value -> values.put("v" + values.size(), value));
        List<String> from = inputNames == null ? chooseMetricInputs() : inputNames;
        metric.put("from", from);
        if (from.stream().anyMatch(this::retracts)) {
            window.remove("gap");
            values.replaceAll(
                    (_, value) -> value.startsWith("recent") || value.startsWith("approx") ? "max(amount)" : value);
        }
        metric.put("values", values);
        if (!by.isEmpty()) {
            metric.put("by", by);
        }
        if (window.containsKey("last")) {
            metric.put("window", window);
            values.put(
                    "short",
                    random.choose("count(*)", "max(amount)", "count(distinct user)", "last(tag)") + " over (last "
                            + generateDuration(2, 6) + ")");
        } else if (!window.isEmpty()) {
            metric.put("window", window);
            putWithChance(metric, 40, "emit", "live");
            putWithChance(metric, 30, "lateness", generateDuration(0, 40));
            putWithChance(metric, 25, "ttl", random.choose("never", "1h", "2s"));
            putWithChance(metric, 40, "keep", random.nextChance(50) ? List.of("latest") : List.of("windows", "latest"));
        }
        putWithChance(
                metric, 40, "where", random.choose("kind = 'a'", "amount > 10", "user is not null and kind <> 'c'"));
        putWithChance(metric, 30, "having", random.choose("n > 2", "n % 2 = 1", "n < 4", "x > 3", "sum(amount) < 100"));
        if (!by.isEmpty() && !window.containsKey("gap")) {
            Map<String, Object> top = new LinkedHashMap<>();
            top.put("n", random.nextIntInclusive(1, 4));
            top.put(
                    "by",
                    random.choose(values.keySet().stream()
                            .filter(v -> !values.get(v).startsWith("recent"))
                            .toList()));
            putWithChance(top, by.size() > 1 ? 60 : 0, "per", List.of(random.choose(by)));
            putWithChance(top, 40, "order", "ascending");
            putWithChance(metric, 35, "top", top);
        }
        return metric;
    }

    private Map<String, String> generateWindow() {
        Map<String, String> window = new LinkedHashMap<>();
        int kind = random.nextIntInclusive(0, 11);
        if (kind > 9) {
            window.put("last", generateDuration(6, 40));
            putWithChance(window, 50, "step", generateDuration(1, 2));
        } else if (kind < 2) {
            window.put("gap", generateDuration(1, 8));
        } else if (kind < 6 && unitMillis > 1000) {
            window.putAll(random.choose(List.of(
                    Map.of("size", "1d"),
                    Map.of("size", "1w"),
                    Map.of("size", "1mo"),
                    Map.of("size", "3d", "slide", "1d"),
                    Map.of("size", "2mo", "slide", "1mo"),
                    Map.of("size", "1d", "offset", random.choose("90m", "150m", "6h")))));
            putWithChance(window, 40, "zone", random.choose("Europe/Berlin", "America/Havana", "Australia/Lord_Howe"));
        } else if (kind < 9) {
            window.put("size", generateDuration(3, 30));
            putWithChance(window, 50, "slide", generateDuration(2, 12));
            putWithChance(window, 25, "offset", generateDuration(1, 1));
        }
        return window;
    }

    private <V> void putWithChance(Map<String, V> settings, int percent, String name, V value) {
        if (random.nextChance(percent)) {
            settings.put(name, value);
        }
    }

    private String generateDuration(int minUnits, int maxUnits) {
        return random.nextIntInclusive(minUnits, maxUnits) * unitMillis / 1000 + "s";
    }
}
