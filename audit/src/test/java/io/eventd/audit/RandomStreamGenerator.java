package io.eventd.audit;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * Generates streams with lookups, joins and sequences. Each overwrites common fields with values from its steps, so any
 * stream or metric can read any other stream, and a correction upstream changes the keys downstream.
 */
final class RandomStreamGenerator {
    private static final List<String> SEQUENCE_VALUES = List.of(
            "row_number()",
            "row_number() % 3",
            "lag(amount)",
            "lag(amount, 3)",
            "amount - lag(amount)",
            "streak(kind = 'a')",
            "streak(amount > lag(amount))",
            "sum(amount) over (rows 4)",
            "max(amount) over (rows 3)",
            "count(distinct kind) over (rows 5)",
            "count(*) filter (where kind = 'b') over (rows 6)",
            "first(amount) over (rows 2)");

    private final SeededRandom random;
    private final BiFunction<Integer, Integer, String> durations;

    /** @param durations generates a duration between two numbers of time units */
    RandomStreamGenerator(SeededRandom random, BiFunction<Integer, Integer, String> durations) {
        this.random = random;
        this.durations = durations;
    }

    /** @param inputNames the sources and streams of events, in the order of their definition */
    Map<String, Object> generateStream(List<String> inputNames) {
        Map<String, Object> stream = new LinkedHashMap<>();
        Map<String, String> fields = new LinkedHashMap<>();
        stream.put("from", random.nextChance(50) ? List.of(inputNames.getLast()) : chooseInputs(inputNames));
        if (random.nextChance(10)) {
            stream.put("unnest", Map.of("item", "items"));
        }
        int stepMask = random.choose(List.of(1, 1, 1, 2, 2, 2, 4, 4, 4, 3, 5, 6, 7));
        if ((stepMask & 1) != 0) {
            addLookup(stream, fields);
        }
        if ((stepMask & 2) != 0) {
            addJoin(stream, fields, inputNames);
        }
        if ((stepMask & 4) != 0) {
            addSequence(stream, fields);
        }
        stream.put("fields", fields);
        return stream;
    }

    /** Returns a stream of a table's current rows. */
    Map<String, Object> generateTableStream() {
        Map<String, Object> stream = new LinkedHashMap<>();
        Map<String, String> fields = new LinkedHashMap<>(Map.of("amount", "amount + 1"));
        stream.put("from", random.choose("accounts", "profiles"));
        stream.put("where", "kind <> 'c'");
        if (random.nextChance(50)) {
            addLookup(stream, fields);
        }
        stream.put("fields", fields);
        return stream;
    }

    private void addLookup(Map<String, Object> stream, Map<String, String> fields) {
        String key = random.choose("user", "user", "'u' || detail.depth");
        stream.put("lookup", Map.of("p", Map.of("table", random.choose("profiles", "accounts"), "key", List.of(key))));
        fields.put("kind", "coalesce(p.kind, kind)");
        fields.put("tag", random.choose("p.tag", "p is null", "p.amount"));
    }

    private void addJoin(Map<String, Object> stream, Map<String, String> fields, List<String> inputNames) {
        Map<String, Object> join = new LinkedHashMap<>();
        join.put("from", chooseInputs(inputNames));
        join.put(
                "match",
                "user = j.user"
                        + random.choose("", "", " and kind = j.kind", " and amount < j.amount", " and id <> j.id"));
        join.put("within", durations.apply(1, 8));
        if (random.nextChance(35)) {
            join.put("before", durations.apply(1, 4));
        }
        join.put("all", random.nextChance(30));
        stream.put("join", Map.of("j", join));
        fields.put("amount", random.choose("j.amount", "coalesce(j.amount, amount)", "j._time - _time"));
        if (random.nextChance(40)) {
            fields.put("user", "'u' || j.detail.depth");
        }
        if (random.nextChance(25)) {
            stream.put("where", random.choose("j is null", "j is not null", "coalesce(j.kind, 'a') = 'a'"));
        }
    }

    private void addSequence(Map<String, Object> stream, Map<String, String> fields) {
        Map<String, Object> sequence = new LinkedHashMap<>();
        sequence.put("by", random.sample(random.nextIntInclusive(1, 2), List.of("user", "kind")));
        if (random.nextChance(50)) {
            sequence.put("expire", durations.apply(1, 10));
        }
        stream.put("sequence", sequence);
        fields.put("step", random.choose(SEQUENCE_VALUES));
        fields.put("id", random.choose("lag(id)", "id || '-' || step"));
        fields.remove("amount");
        fields.put("amount", random.choose("step", "step + coalesce(lag(step), 0)"));
        if (random.nextChance(25)) {
            stream.put("where", random.choose("row_number() % 2 = 0", "streak(kind = 'a') < 2"));
        }
    }

    private List<String> chooseInputs(List<String> names) {
        return random.sample(Math.min(names.size(), random.nextChance(80) ? 1 : 2), names);
    }
}
