package io.eventd.core.pipelinefile;

import static io.eventd.core.pipelinefile.TestPipelines.collectErrors;
import static io.eventd.core.pipelinefile.TestPipelines.parse;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Metric;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.config.Pipeline;
import io.eventd.core.plan.DedupeNode;
import io.eventd.core.plan.FilterNode;
import io.eventd.core.plan.MetricNode;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.ProjectNode;
import io.eventd.core.plan.StreamNode;
import io.eventd.core.plan.UnionNode;
import io.eventd.core.plan.UnnestNode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InputGraphParserTest {
    private static final String SOURCES = "name: p\nsources: {orders: {topics: o}, refunds: {topics: r}}\n";

    @Test
    void buildsPlanFromStreamsInAnyOrder() {
        PipelinePlan plan = PipelinePlan.of(parse("""
                name: p
                sources:
                  orders: {topics: o, dedupe: {fields: id, within: 1m}, fields: {lines: items}}
                  refunds: {topics: r, time: {lateness: 1h}}
                streams:
                  all: {from: [lines, refunds], where: total > 0}
                  lines: {from: orders, unnest: {item: lines}, fields: {total: item.price}}
                metrics:
                  m: {from: all, by: k, values: {s: sum(total)}, top: {n: 1, by: s, order: ascending}}
                """));

        StreamNode orders = new ProjectNode(
                new DedupeNode(plan.getSource("o"), List.of("id"), 60_000),
                "orders",
                List.of(new NamedExpression("lines", "items")));
        StreamNode lines = new ProjectNode(
                new UnnestNode(orders, "lines", new NamedExpression("item", "lines")),
                "lines",
                List.of(new NamedExpression("total", "item.price")));
        MetricNode node = plan.metrics().getFirst();
        assertThat(node.input())
                .isEqualTo(new FilterNode(new UnionNode(List.of(lines, plan.getSource("r"))), "all", "total > 0"));
        assertThat(node.metric().latenessMillis()).isEqualTo(3_600_000);
        assertThat(node.metric().top()).isEqualTo(new Metric.Top(1, "s", List.of(), true));
    }

    @Test
    void defaultsFromToTheOnlySource() {
        Pipeline pipeline = parse("""
                name: p
                sources: {orders: {topics: o}}
                streams: {large: {where: v > 9}}
                metrics: {a: {values: {n: count(*)}}, b: {from: large, values: {n: count(*)}}}
                """);

        assertThat(pipeline.streams().getFirst().from()).containsExactly("orders");
        assertThat(pipeline.metrics()).extracting(Metric::from).containsExactly(List.of("orders"), List.of("large"));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
            ~~                                                    => ~~            => metrics.m.from: is missing
            ~~                                                    => orders, refund => did you mean refunds?
            ~~                                                    => orders, orders => orders is listed twice
            ~~                                                    => orders        => sources.refunds: no metric or stream reads it
            a: {from: orders}                                     => orders, refunds => streams.a: no metric or stream reads it
            a: {where: v > 1}                                     => a, refunds    => streams.a.from: is missing
            a: {from: [orders, b]}, b: {from: a}                  => a, refunds    => cycle: a reads b reads a
            a: {from: [orders, a]}                                => a, refunds    => cycle: a reads a
            orders: {from: refunds}                               => orders        => is also the name of a source
            a: {from: orders, unest: {i: items}}                  => a, refunds    => did you mean unnest?
            a: {from: orders, unnest: items}                      => a, refunds    => such as unnest: {item: items}
            a: {from: orders, unnest: {i: x, j: y}}               => a, refunds    => takes one array
            a: {from: orders, fields: {_time: t}}                 => a, refunds    => built-in field
            a: {from: orders, fields: {x: sum(v)}}                => a, refunds    => streams.a.fields.x: sum is an aggregate
            a: {from: orders, unnest: {x: lowr(v)}}               => a, refunds    => streams.a.unnest.x: unknown function lowr
            a: {from: orders, where: v + 1}                       => a, refunds    => streams.a.where
            a: {from: orders, fields: {a.b: t}}                   => a, refunds    => contain a dot
            """)
    void reportsOneErrorForInvalidGraph(String streams, String from, String message) {
        String fromSetting = from.isEmpty() ? "" : "from: [" + from + "], ";
        assertThat(collectErrors(SOURCES + "streams: {" + streams + "}\nmetrics: {m: {" + fromSetting
                        + "values: {n: count(*)}}}"))
                .singleElement()
                .asString()
                .contains(message);
    }

    @Test
    void reportsAllErrorsOnTheirLines() {
        assertThat(collectErrors("""
                name: p
                source: {topics: x}
                sources:
                  a: {topics: [t, p-totals]}
                  b: {topics: u, time: {zone: Europe/Berlin}}
                  c: {topics: t}
                metrics:
                  total: {from: c, values: {n: count(*)}}
                  hourly: {from: [a, b], window: 1h, values: {n: count(*)}}
                  daily: {from: [a, b], window: 1d, values: {n: count(*)}}
                  zoned: {from: [a, b], window: {size: 1d, zone: UTC}, values: {n: count(*)}}
                """))
                .containsExactly(
                        "p.yaml:2: source: cannot be combined with sources; move it there, under a name",
                        "p.yaml:4: sources.a.topics: the pipeline writes to its topic *-totals, so it cannot read it; change the pipeline's name",
                        "p.yaml:6: sources.c.topics: shares a topic with source a; read the topic in one source, and derive streams from it",
                        "p.yaml:10: metrics.daily.window: its bounds depend on time.zone, which differs between sources a and b; set window.zone");
    }

    @Test
    void rejectsDefaultZoneOverSourcesWithDifferentZones() {
        assertThat(collectErrors("""
                name: p
                sources: {a: {topics: t}, b: {topics: u, time: {zone: Europe/Berlin}}}
                metrics:
                  implicit: {from: [a, b], by: [hour(_time)], values: {n: count(*)}}
                  explicit: {from: [a, b], by: ["hour(_time, 'UTC')"], values: {n: count(*)}}
                  single: {from: b, by: [hour(_time)], values: {n: count(*)}}
                """))
                .singleElement()
                .asString()
                .contains("metrics.implicit.by", "it depends on time.zone");
    }

    @Test
    void rejectsDefaultZoneInStreamOverSourcesWithDifferentZones() {
        assertThat(collectErrors("""
                name: p
                sources: {a: {topics: t}, b: {topics: u, time: {zone: Europe/Berlin}}}
                streams:
                  single: {from: b, fields: {localHour: hour(_time)}}
                  union:
                    from: [a, single]
                    fields: {implicit: hour(_time), explicit: "hour(_time, 'UTC')"}
                    where: day(_time) = 1
                metrics:
                  m: {from: union, values: {n: count(*)}}
                """))
                .satisfiesExactly(
                        error -> assertThat(error).contains("streams.union.fields.implicit: it depends on time.zone"),
                        error -> assertThat(error).contains("streams.union.where: it depends on time.zone"));
    }

    @Test
    void rejectsTimeFieldThatDependsOnItself() {
        assertThat(collectErrors("""
                name: p
                source: {topics: t, fields: {base: _time, at: base + 1}, time: {field: at}}
                metrics: {m: {values: {n: count(*)}}}
                """))
                .singleElement()
                .asString()
                .contains("source.time.field: names a computed field that reads _time");
    }

    @Test
    void rejectsExponentiallyManyPaths() {
        StringBuilder streams = new StringBuilder("streams:\n  a0: {from: orders}\n  b0: {from: refunds}\n");
        for (int level = 1; level <= 30; level++) {
            streams.append(
                    "  a%1$d: {from: [a%2$d, b%2$d]}\n  b%1$d: {from: [a%2$d, b%2$d]}\n".formatted(level, level - 1));
        }
        assertThat(collectErrors(SOURCES + streams + "metrics: {m: {from: [a30, b30], values: {n: count(*)}}}"))
                .isNotEmpty()
                .allMatch(line -> line.contains("more than 256 paths"));
    }

    @Test
    void rejectsLongChainOfStreams() {
        StringBuilder streams = new StringBuilder("streams:\n");
        for (int level = 5000; level > 0; level--) {
            streams.append("  s%d: {from: s%d}\n".formatted(level, level - 1));
        }
        assertThat(collectErrors(
                        SOURCES + streams + "  s0: {from: orders}\nmetrics: {m: {from: s5000, values: {n: count(*)}}}"))
                .isNotEmpty()
                .allMatch(line -> line.contains("more than 32 streams"));
    }
}
