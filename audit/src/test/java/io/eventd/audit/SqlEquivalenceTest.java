package io.eventd.audit;

import static io.eventd.audit.ReferenceModelRunner.T0;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.pipelinefile.PipelineFile;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The reference operators give the rows that DuckDB gives, on random events with equal times and null keys. */
class SqlEquivalenceTest {
    private static final int SEED_COUNT = 5;
    private static final int EVENTS_PER_TOPIC = 150;
    private static final String PIPELINE = """
            name: sql
            sources:
              a: {topics: [a], time: {field: t, out-of-order: 1h}}
              b: {topics: [b], time: {field: t, out-of-order: 1h}}
              c: {topics: [c], key: [k], time: {field: t}}
            streams:
              s: {%s}
            metrics:
              m: {from: s, by: [id], values: {n: count(*), x: sum(x)}}
              other: {from: [a, b, c], values: {n: count(*)}}
            """;

    /** Numbers the runs of each key, between which there are more than 8 seconds. */
    private static final String RUNS = """
            (select *, count(*) filter (where gap > 8000) over (partition by k order by t, id) as run
             from (select *, t - lag(t) over (partition by k order by t, id) as gap from a))
            window w as (partition by k, run order by t, id)""";

    private static final String MATCH = "a.k = b.k and b.t between a.t - 2000 and a.t + 5000";
    private static final String JOIN = "from: a, fields: {x: j.v}, join: {j: {from: b, before: 2s, within: 5s, ";
    private static final String SEQUENCE = "from: a, sequence: {by: [k], expire: 8s}, ";

    static Stream<Arguments> streamsWithQueries() {
        return Stream.of(
                Arguments.of(
                        "from: c, fields: {x: v}",
                        "select id, v as x from c where k is not null qualify id = max(id) over (partition by k)"),
                Arguments.of("from: a, lookup: {p: {table: c, key: [k]}}, fields: {x: p.v}", """
                        select a.id, p.v as x from a asof left join
                        (select * from c qualify id = max(id) over (partition by k, t)) p on a.k = p.k and a.t >= p.t"""),
                Arguments.of(
                        JOIN + "match: k = j.k and v < j.v}}",
                        "select a.id, b.v as x from a left join b on " + MATCH
                                + " and a.v < b.v qualify row_number() over (partition by a.id order by b.t, b.id) = 1"),
                Arguments.of(
                        JOIN + "match: k = j.k, all: true}}", "select a.id, b.v as x from a left join b on " + MATCH),
                Arguments.of(
                        SEQUENCE + "fields: {x: \"row_number() * 100 + lag(v, 2)\"}",
                        "select id, row_number() over w * 100 + lag(v, 2) over w as x from " + RUNS),
                Arguments.of(
                        SEQUENCE + "fields: {x: sum(v) over (rows 3)}",
                        "select id, sum(v) over (w rows 2 preceding) as x from " + RUNS),
                Arguments.of(SEQUENCE + "fields: {x: streak(v > 3)}", """
                        select id, n - coalesce(max(n) filter (where v is null or v <= 3)
                            over (partition by k, run order by n), 0) as x
                        from (select *, row_number() over w as n from %s)""".formatted(RUNS)));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("streamsWithQueries")
    void givesSameRowsAsQuery(String stream, String query) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                Statement database = connection.createStatement()) {
            for (int seed = 0; seed < SEED_COUNT; seed++) {
                ReferenceModelRunner runner = new ReferenceModelRunner(
                        PipelineFile.parse(PIPELINE.replace("%s", stream), "sql.yaml", Map.of()));
                SeededRandom random = new SeededRandom(seed);
                for (String topic : List.of("a", "b", "c")) {
                    addRandomEvents(topic, random, runner, database);
                }

                assertThat(runner.run().formatResults())
                        .filteredOn(result -> result.startsWith("m "))
                        .isNotEmpty()
                        .containsExactlyInAnyOrderElementsOf(queryResults(database, query));
            }
        }
    }

    /** An event's {@code id} is its offset. */
    private static void addRandomEvents(
            String topic, SeededRandom random, ReferenceModelRunner runner, Statement database) throws SQLException {
        StringJoiner rows = new StringJoiner(",");
        for (int id = 0; id < EVENTS_PER_TOPIC; id++) {
            Object[] fields = {
                id, T0 + random.nextLong(150) * 1000, generateNullable(random, 5), generateNullable(random, 10)
            };
            rows.add("(%s, %s, %s, %s)".formatted(fields));
            runner.addRecord(new TestRecord(
                    new TopicPartition(topic, 0),
                    T0 * 2,
                    null,
                    "{\"id\":%s,\"t\":%s,\"k\":%s,\"v\":%s}".formatted(fields)));
        }
        database.execute("create or replace table " + topic + " as from (values " + rows + ") events(id, t, k, v)");
    }

    private static String generateNullable(SeededRandom random, int bound) {
        return random.nextChance(8) ? "null" : Long.toString(random.nextLong(bound));
    }

    private static List<String> queryResults(Statement database, String query) throws SQLException {
        List<String> results = new ArrayList<>();
        try (ResultSet rows = database.executeQuery("select id, count(*), sum(x) from (" + query + ") group by id")) {
            while (rows.next()) {
                results.add("m " + rows.getLong(1) + " {'n':" + rows.getLong(2) + ",'x':" + rows.getObject(3) + "}");
            }
        }
        return results;
    }
}
