package io.eventd.core.pipelinefile;

import static io.eventd.core.pipelinefile.TestPipelines.collectErrors;
import static io.eventd.core.pipelinefile.TestPipelines.parse;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.SourceConfig;
import io.eventd.core.expression.Expression;
import io.eventd.core.plan.JoinCondition;
import io.eventd.core.plan.JoinNode;
import io.eventd.core.plan.LookupNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SequenceNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.plan.UnnestNode;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyedStepParserTest {
    private static final String SOURCES = """
            name: p
            sources:
              orders: {topics: o}
              payments: {topics: p, time: {lateness: 1h}}
              products: {topics: t, key: [shop, sku], changelog: debezium}
            """;
    private static final String COUNT = "values: {n: count(*)}";

    @Test
    void buildsStepsInFixedOrder() {
        PipelinePlan plan = PipelinePlan.of(parse(SOURCES + """
                streams:
                  s:
                    sequence: {by: user, expire: 1d}
                    join:
                      pay: {from: payments, match: "lower(pay.order) = id and pay.sum > total", within: 1m, before: 5s, all: true}
                    lookup: {product: {table: products, key: [shop, item.sku]}}
                    unnest: {item: items}
                    from: orders
                metrics: {m: {from: s, values: {n: count(*)}}}
                """));

        SequenceNode sequence = (SequenceNode) plan.metrics().getFirst().input();
        JoinNode join = (JoinNode) sequence.input();
        LookupNode lookup = (LookupNode) join.left();
        assertThat(lookup.input()).isInstanceOf(UnnestNode.class);
        assertThat(lookup.tableNode().table()).isEqualTo(new SourceConfig.Table(List.of("shop", "sku"), true));
        assertThat(plan.keyedOperators()).containsExactly(lookup.tableNode(), lookup, join, sequence);
        assertThat(plan.keyedOperators()).map(StreamNode::depth).containsExactly(1, 2, 3, 4);
        assertThat(plan.keyedOperators()).map(StreamNode::retracts).containsExactly(true, false, true, true);
        assertThat(join.condition())
                .isEqualTo(new JoinCondition(
                        List.of(Expression.parse("id")),
                        List.of(Expression.parse("lower(\"order\")")),
                        Expression.parse("pay.sum > total")));
        assertThat(List.of(join.withinMillis(), join.beforeMillis(), sequence.expireMillis()))
                .containsExactly(60_000L, 5000L, 86_400_000L);
        assertThat(join.all()).isTrue();
        assertThat(plan.metrics().getFirst().metric().latenessMillis()).isEqualTo(60_000);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            lookup: {table: products, key: [a, b]}                        | s.lookup: expected a name for the other row
            lookup: {x: {key: [a, b]}}                                    | x.table: is missing
            lookup: {x: {table: product, key: [a, b]}}                    | no source is named product; did you mean products
            lookup: {x: {table: payments, key: [a]}}                      | source payments is not a table; give it a key
            lookup: {x: {table: s, key: [a]}}                             | s is a stream
            lookup: {x: {table: products}}                                | x.key: is missing
            lookup: {x: {table: products, key: [a]}}                      | has length 1, but the table's key has length 2
            lookup: {x: {table: products, key: [a, sum(b)]}}              | sum is an aggregate
            lookup: {_key: {table: products, key: [a, b]}}                | is the name of a built-in field
            unnest: {x: xs}, lookup: {x: {table: products, key: [a, b]}}  | another step of this stream has this name
            join: {x: {match: a = x.a, within: 1m}}                       | x.from: is missing
            join: {x: {from: payments, within: 1m}}                       | x.match: is missing
            join: {x: {from: payments, match: a = x.a}}                   | x.within: is missing
            join: {x: {from: payments, match: a = b, within: 1m}}         | needs an equality
            join: {x: {from: payments, match: x.a = 1, within: 1m}}       | needs an equality
            join: {x: {from: payments, match: a = x.a or b, within: 1m}}  | needs an equality
            join: {x: {from: payments, match: a = x.a +, within: 1m}}     | x.match:
            join: {x: {from: payments, match: a = x.a, within: 1m, all: 2}} | x.all: unknown value
            join: {x: {from: products, match: a = x.a, within: 1m}}       | cannot take the rows of table products; read a table with lookup
            join: {x: {from: s, match: a = x.a, within: 1m}}              | cycle: s reads s
            sequence: {by: a, expire: 0s}                                 | sequence.expire:
            sequence: {by: a}, where: a +                                 | s.where:
            sequence: {bye: a}                                            | did you mean by
            fields: {n: row_number()}                                     | s.fields.n: row_number reads earlier rows
            sequence: {by: a}, fields: {n: sum(a)}                        | in a sequence it needs a row count
            sequence: {by: a}, where: streak(a + 1) = 3                   | a condition is needed
            sequence: {by: a}, where: sum() over (rows 2) > 1             | s.where: sum takes
            """)
    void reportsInvalidStep(String steps, String expectedError) {
        assertThat(collectErrors(SOURCES + "streams: {s: {from: orders, " + steps + "}}\n"
                        + "metrics: {m: {from: [s, payments, products], " + COUNT + "}}"))
                .singleElement()
                .asString()
                .startsWith("p.yaml:6: ")
                .contains(expectedError);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            changelog: debezium                             | values: {n: count(*)} | source.changelog: requires key
            key: id, changelog: maxwell                     | values: {n: count(*)} | source.changelog: unknown value
            key: id, changelog: debezium, format: csv       | values: {n: count(*)} | requires format json or avro
            key: []                                         | values: {n: count(*)} | source.key: is empty
            key: [id, id]                                   | values: {n: count(*)} | names a field twice
            key: id, start: latest                          | values: {n: count(*)} | source.start: does not apply to a table
            key: id, dedupe: {fields: id, within: 1m}       | values: {n: count(*)} | source.dedupe: does not apply to a table
            key: id | values: {n: "recent(a, 2)"}                                   | values.n: recent cannot retract a row
            key: id | values: {n: count(*)}, having: approx_count_distinct(a) > 1   | use count(distinct x)
            key: id | values: {n: count(*)}, window: {gap: 1m}                      | window: a session cannot retract a row
            """)
    void reportsInvalidUseOfTable(String source, String metric, String expectedError) {
        assertThat(collectErrors("name: p\nsource: {topics: t, " + source + "}\nmetrics: {m: {" + metric + "}}"))
                .singleElement()
                .asString()
                .contains(expectedError);
    }

    @Test
    void rejectsTableUpstreamOfJoinOrSequence() {
        assertThat(collectErrors(SOURCES + """
                streams:
                  cheap: {from: products, where: price < 5}
                  a: {from: cheap, sequence: {by: shop}}
                  b: {from: [orders, cheap], join: {x: {from: payments, match: a = x.a, within: 1m}}}
                metrics: {m: {from: [a, b], values: {n: count(*)}}}
                """))
                .hasSize(2)
                .allMatch(line -> line.contains("cannot take the rows of table products"));
    }

    @Test
    void allowsEveryAggregateAndSessionsAfterLookup() {
        assertThat(parse(SOURCES + """
                streams: {s: {from: [orders, payments], lookup: {x: {table: products, key: [a, b]}}}}
                metrics: {m: {from: s, window: {gap: 1m}, values: {n: approx_count_distinct(x.name)}}}
                """).metrics()).hasSize(1);
    }

    @Test
    void rejectsTooManyKeyedSteps() {
        String lookups = IntStream.range(0, 33)
                .mapToObj("x%d: {table: products, key: [a, b]}"::formatted)
                .collect(Collectors.joining(", "));
        assertThat(collectErrors(SOURCES + "streams: {s: {from: [orders, payments], lookup: {" + lookups + "}}}\n"
                        + "metrics: {m: {from: s, " + COUNT + "}}"))
                .singleElement()
                .asString()
                .contains("more than 32 lookups, joins and sequences");
    }

    @Test
    void rejectsExponentiallyManyPathsThroughSelfJoins() {
        StringBuilder streams = new StringBuilder("streams:\n  s0: {from: [orders, payments]}\n");
        for (int level = 1; level <= 30; level++) {
            streams.append("  s%1$d: {from: s%2$d, join: {x: {from: s%2$d, match: a = x.a, within: 1m}}}\n"
                    .formatted(level, level - 1));
        }
        assertThat(collectErrors(SOURCES + streams + "metrics: {m: {from: s30, " + COUNT + "}, t: {from: products, "
                        + COUNT + "}}"))
                .isNotEmpty()
                .allMatch(line -> line.contains("more than 256 paths"));
    }
}
