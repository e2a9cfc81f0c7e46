package io.eventd.audit;

import static io.eventd.audit.ReferenceModelRunner.T0;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.audit.model.ClassifiedEvent.EventOutcome;
import io.eventd.audit.report.CheckResult;
import io.eventd.audit.report.CheckResult.Match;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.audit.scope.ReferenceWindowAssigner;
import io.eventd.core.config.WindowSpec;
import io.eventd.core.journal.StreamTimeAdjustment.Cause;
import java.time.Instant;
import java.time.Period;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;

/** Tests the reference model's windows, stream time, deduplication and aggregates against hand-computed cases. */
class ReferenceModelTest {
    private static final String MINUTE_METRIC = "m: {window: {size: 1m}, values: {n: count(*)}}";
    private static final String DEDUPE = "dedupe: {fields: [id], within: 10s}";

    @Test
    void evaluatesLatenessAgainstPartitionStreamTime() {
        ReferenceModelRunner runner = new ReferenceModelRunner("", MINUTE_METRIC, "all: {values: {n: count(*)}}")
                .addEvent(0, 89, "")
                .addEvent(0, 1, "")
                .addEvent(0, 90, "")
                .addEvent(0, 2, "")
                .addEvent(1, 3, "")
                .run();

        assertThat(runner.formatResults())
                .containsExactly("m global 0..60 {'n':2}", "m global 60..120 {'n':2}", "all global {'n':5}");
        assertThat(runner.deadLetters).containsExactly("0:3 late for [m]");
        assertThat(runner.formatCount(EventOutcome.PARTLY_COUNTED)).isEqualTo("1");
    }

    @Test
    void aggregatesEventInSlidingWindowsForWhichItIsNotLate() {
        ReferenceModelRunner runner = new ReferenceModelRunner(
                        "", "m: {where: a, window: {size: 50s, slide: 20s}, values: {n: count(*)}}")
                .addEvent(0, 85, "'a':false")
                .addEvent(0, 45, "'a':true")
                .run();

        assertThat(runner.formatResults()).containsExactly("m global 20..70 {'n':1}", "m global 40..90 {'n':1}");
        assertThat(runner.deadLetters).containsExactly("0:1 late for [m]");
        assertThat(runner.formatCount(EventOutcome.FILTERED)).isEqualTo("1");
    }

    @Test
    void appliesKafkaTimestampsAndAdjustmentsToStreamTime() {
        ReferenceModelRunner runner = new ReferenceModelRunner("", MINUTE_METRIC)
                .addRecord(0, T0, "{'t':" + (T0 + 3_600_001) + "}")
                .addRecord(0, T0, "{'t':" + (T0 + 3_600_000) + "}")
                .addAdjustment(Cause.CLAMPED, 2, 50)
                .addEvent(0, 600, "")
                .addEvent(0, 1, "")
                .addAdjustment(Cause.ADVANCED, 4, 90)
                .addEvent(0, 2, "")
                .addRecord(0, T0, "{oops")
                .addRecord(0, T0, " ")
                .run();

        assertThat(runner.deadLetters)
                .containsExactly("0:0 future for [m]", "0:4 late for [m]", "0:5 malformed for [m]");
        assertThat(runner.formatResults()).hasSize(3).contains("m global 0..60 {'n':1}");
        assertThat(runner.formatCount(EventOutcome.SKIPPED)).isEqualTo("1");
    }

    @Test
    void mergesEventsWithinGapIntoOneSession() {
        ReferenceModelRunner runner = new ReferenceModelRunner(
                        "", "s: {by: [u], window: {gap: 10s}, values: {n: count(*)}}")
                .addEvent(0, 0, "'u':'a:b'")
                .addEvent(0, 18, "'u':'a:b'")
                .addEvent(0, 9, "'u':'a:b'")
                .addEvent(0, 28, "'u':'a:b'")
                .addEvent(0, 5, "")
                .run();

        assertThat(runner.formatResults())
                .containsExactlyInAnyOrder("s a%3Ab 0..28 {'n':3}", "s a%3Ab 28..38 {'n':1}", "s %null 5..15 {'n':1}");
    }

    @Test
    void aggregatesDrainedVersionInItsOwnWindows() {
        ReferenceModelRunner runner = new ReferenceModelRunner("", MINUTE_METRIC, "t: {values: {n: count(*)}}")
                .addEvent(0, 1, "'x':5")
                .addEvent(0, 95, "'x':5")
                .upgradeByDraining(
                        95,
                        "m: {window: {size: 1m}, lateness: 1h, values: {n: sum(x)}}",
                        "t: {values: {n: sum(x)}}",
                        "s: {window: {gap: 10s}, values: {n: count(*)}}")
                .addEvent(0, 2, "'x':5")
                .addEvent(0, 100, "'x':5")
                .addEvent(0, 120, "'x':5")
                .run();

        assertThat(runner.formatResults())
                .containsExactly(
                        "m global 0..60 {'n':1}",
                        "m global 60..120 {'n':2}",
                        "m global 120..180 {'n':5}",
                        "t global {'n':10}",
                        "s global 120..130 {'n':1}");
        assertThat(runner.deadLetters).containsExactly("0:2 late for [m, s]");
    }

    @Test
    void alignsCalendarWindowsToTimeZone() {
        ZoneId newYork = ZoneId.of("America/New_York");
        Period week = Period.ofDays(7);

        assertThat(formatContainingWindow(
                        new WindowSpec.Calendar(Period.ofDays(1), Period.ofDays(1), false, 0, newYork)))
                .isEqualTo("2023-11-05T04:00:00Z 2023-11-06T05:00:00Z");
        assertThat(formatContainingWindow(new WindowSpec.Calendar(week, week, true, 0, newYork)))
                .isEqualTo("2023-10-30T04:00:00Z 2023-11-06T05:00:00Z");
        assertThat(formatContainingWindow(
                        new WindowSpec.Calendar(Period.ofMonths(3), Period.ofMonths(3), false, 3_600_000, newYork)))
                .isEqualTo("2023-10-01T05:00:00Z 2024-01-01T06:00:00Z");
    }

    private static String formatContainingWindow(WindowSpec window) {
        ReferenceWindowAssigner assigner = ReferenceWindowAssigner.of(window);
        long time = Instant.parse("2023-11-06T04:59:59Z").toEpochMilli();
        return Instant.ofEpochMilli(assigner.getWindowStart(assigner.findFirstWindowIndex(time))) + " "
                + Instant.ofEpochMilli(assigner.getWindowEnd(assigner.findLastWindowIndex(time)));
    }

    @Test
    void computesEachAggregateFunction() {
        ReferenceModelRunner runner = new ReferenceModelRunner("", """
                        m: {values: {c: count(x), d: count(distinct x), s: sum(x), a: avg(x), sd: stddev(x), lo: min(x),
                            hi: max(x), f: first(k), l: last(k), mb: "min_by(k, x)", xb: "max_by(k, x)",
                            r: "recent(x, 2)", p: "percentile(x, 0.5)", w: "sum(x) filter (where k = 'z')"}}""")
                .addEvent(1, 1, "'k':'b','x':10")
                .addEvent(0, 1, "'k':'a','x':'10'")
                .addEvent(0, 3, "'k':'d','x':4.0")
                .addEvent(0, 2, "'k':'c','x':4")
                .addEvent(0, 2, "'k':'e'")
                .addEvent(0, 9, "'k':'f','x':'N/A'")
                .run();

        assertThat(runner.formatResults())
                .containsExactly("m global {'c':4,'d':2,'s':28,'a':7,'sd':3.464101615137755,'lo':4,'hi':10,"
                        + "'f':'a','l':'d','mb':'c','xb':'b','r':[4,10],'p':4,'w':null}");
        assertThat(runner.deadLetters).containsExactly("0:4 bad-value for [m]");
    }

    @Test
    void computesConditionalDistinctAndDispersionAggregates() {
        ReferenceModelRunner runner = new ReferenceModelRunner("", """
                        m: {values: {c: count_if(x > 4), any: bool_or(x > 4), all: bool_and(x > 4), none: bool_or(z),
                            d: "count(distinct k, x)", s: sum_distinct(x), m: median(x), v: variance(x),
                            vp: var_pop(x), sp: stddev_pop(x)}}""")
                .addEvent(0, 1, "'k':'a','x':10")
                .addEvent(0, 1, "'k':'a','x':'10'")
                .addEvent(0, 1, "'k':'a','x':4.0")
                .addEvent(0, 1, "'x':4")
                .addEvent(0, 1, "'k':'b'")
                .run();

        assertThat(runner.formatResults())
                .containsExactly(
                        "m global {'c':2,'any':true,'all':false,'none':null,'d':2,'s':14,'m':4,'v':12,'vp':9,'sp':3}");
    }

    @Test
    void ranksLeastValueFirstAndNullLastIfAscending() {
        ReferenceModelRunner runner = new ReferenceModelRunner(
                        "", "r: {by: [u], values: {s: sum(x)}, top: {n: 2, by: s, order: ascending}}")
                .addEvent(0, 0, "'u':'a'")
                .addEvent(0, 0, "'u':'b','x':9")
                .addEvent(0, 0, "'u':'c','x':5")
                .addEvent(0, 0, "'u':'d','x':4")
                .run();
        String least = "{'top':[{'dimensionValue':'d','s':4},";

        assertThat(runner.verifyPayload("r global", least + "{'dimensionValue':'c','s':5}]}"))
                .isEqualTo(Match.VERIFIED);
        assertThat(runner.verifyPayload("r global", least + "{'dimensionValue':'b','s':9}]}"))
                .isInstanceOf(CheckResult.Mismatch.class);
    }

    @Test
    void ordersTimestampsAsInstantsAndKeepsZeroPaddedText() {
        ReferenceModelRunner runner = new ReferenceModelRunner(
                        "",
                        "m: {values: {hi: max(ts), lo: min(ts), k: 'max_by(k, ts)', zip: max(zip)}}",
                        "r: {by: [k], values: {hi: max(ts)}, top: {n: 1, by: hi}}")
                .addEvent(0, 1, "'k':'a','ts':'2024-03-01T10:00:00.5Z','zip':'02134'")
                .addEvent(0, 2, "'k':'b','ts':'2024-03-01T10:00:00Z','zip':'999'")
                .addEvent(0, 3, "'k':'c','ts':'2024-03-01T11:00+02:00','zip':'01002'")
                .run();

        assertThat(runner.formatResults())
                .containsExactly(
                        "m global {'hi':'2024-03-01T10:00:00.5Z','lo':'2024-03-01T11:00+02:00','k':'a','zip':'02134'}",
                        "r global {'top':[{'dimensionValue':'a','hi':'2024-03-01T10:00:00.5Z'}]}");
    }

    @Test
    void keepsLargeSetsExactWhenSpilling() {
        ReferenceModelRunner runner =
                new ReferenceModelRunner("", "m: {values: {d: count(distinct x), p: 'percentile(x, 0.25)'}}");
        for (int i = 0; i < 4000; i++) {
            runner.addEvent(0, 1, "'x':" + (i * 7 % 2000 - 1000));
        }

        assertThat(runner.run().formatResults()).containsExactly("m global {'d':2000,'p':-501}");
    }

    @Test
    void resolvesDuplicatesWithinPartitionInOffsetOrder() {
        ReferenceModelRunner runner = new ReferenceModelRunner(DEDUPE, "m: {values: {s: sum(x)}}")
                .addEvent(0, 0, "'id':1,'x':'bad'")
                .addEvent(0, 0, "'id':1,'x':1")
                .addEvent(0, 10, "'id':'1','x':10")
                .addEvent(0, 11, "'id':1,'x':100")
                .addEvent(0, 11, "'x':1000")
                .addEvent(0, 51, "'x':1000")
                .addEvent(0, 11, "'id':2,'x':5")
                .run();

        assertThat(runner.formatResults()).containsExactly("m global {'s':2101}");
        assertThat(runner.deadLetters).containsExactlyInAnyOrder("0:0 bad-value for [m]", "0:6 late for [m]");
        assertThat(runner.formatCount(EventOutcome.DUPLICATE)).isEqualTo("1");
    }

    @Test
    void marksOnlyDifferingResultsAmbiguousForCrossPartitionDuplicates() {
        ReferenceModelRunner runner = new ReferenceModelRunner(
                        DEDUPE, "n: {values: {n: count(*)}}", "s: {values: {s: sum(x)}}", "f: {values: {f: first(k)}}")
                .addEvent(0, 0, "'id':1,'x':1,'k':'a'")
                .addEvent(1, 0, "'id':2,'x':5,'k':'b'")
                .addEvent(2, 0, "'id':1,'x':2,'k':'a'")
                .run();

        assertThat(runner.formatResults()).containsExactly("n global {'n':2}", "s global 1 to 3", "f global 2 to 2");
        assertThat(runner.formatCount(EventOutcome.DUPLICATE)).isEqualTo("1");
        assertThat(runner.formatCount(EventOutcome.COUNTED)).isEqualTo("2");
    }

    @Test
    void ranksOnlyGroupsThatSatisfyHaving() {
        ReferenceModelRunner runner = new ReferenceModelRunner(
                        "", "r: {by: [c, u], values: {s: sum(x)}, having: s < 50, top: {n: 2, by: s, per: [c]}}")
                .addEvent(0, 0, "'c':'web','u':'z','x':5")
                .addEvent(0, 0, "'c':'web','u':'y','x':5")
                .addEvent(0, 0, "'c':'web','u':'a','x':4")
                .addEvent(0, 0, "'c':'web','u':'b','x':99")
                .addEvent(0, 0, "'c':'app','u':'b','x':99")
                .run();
        String y = "{'dimensionValue':'web:y','s':5}";
        String z = "{'dimensionValue':'web:z','s':5}";

        assertThat(runner.formatResults()).containsExactly("r app {'top':[]}", "r web {'top':[" + y + "," + z + "]}");
        assertThat(runner.results.get("r web").eventCount()).isEqualTo(4);
        assertThat(runner.verifyPayload("r web", "{'top':[" + y + "," + z + "]}"))
                .isEqualTo(Match.VERIFIED);
        for (String list : new String[] {z + "," + y, y, y + "," + y, y + ",{'dimensionValue':'web:a','s':4}", ""}) {
            assertThat(runner.verifyPayload("r web", "{'top':[" + list + "]}"))
                    .as(list)
                    .isInstanceOf(CheckResult.Mismatch.class);
        }
    }

    @Test
    void acceptsSketchResultsOnlyWithinErrorBounds() {
        ReferenceModelRunner runner = new ReferenceModelRunner(
                "",
                "a: {values: {p: '2 * percentile(x, 0.5)'}}",
                "b: {values: {p: 'percentile(x, 0.5) % 2'}}",
                "c: {values: {p: 'percentile(x, 0.5)', q: p + 0}, having: q > 1001}",
                "d: {values: {p: 'percentile(x, 0.5)'}, having: p > 900}");
        runner.addEvent(0, 0, "'x':1")
                .addEvent(0, 0, "'x':1000")
                .addEvent(0, 0, "'x':5000")
                .run();
        CheckResult unverifiable = new CheckResult.Unverifiable(UnverifiableReason.SKETCH_ERROR);

        assertThat(runner.verifyPayload("a global", "{'p':2016}")).isEqualTo(Match.VERIFIED);
        assertThat(runner.verifyPayload("a global", "{'p':2017}")).isInstanceOf(CheckResult.Mismatch.class);
        assertThat(runner.verifyPayload("b global", "{'p':1}")).isEqualTo(unverifiable);
        assertThat(runner.verifyPayload("c global", "{'p':1004,'q':1004}")).isEqualTo(unverifiable);
        assertThat(runner.verifyPayload("d global", null)).isInstanceOf(CheckResult.Mismatch.class);
    }
}
