package io.eventd.audit;

import static io.eventd.audit.ReferenceModelRunner.T0;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.audit.model.ClassifiedEvent.EventOutcome;
import io.eventd.core.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Worked examples of computed fields, streams and batches in the reference model. */
class ReferenceRowsTest {
    private static final String LINES = "streams: {lines: {unnest: {item: items}}}";

    @Test
    void computedFieldSeesEarlierFieldsAndRejectsOnlyItsReaders() {
        ReferenceModelRunner runner = new ReferenceModelRunner(
                        "fields: {x: x * 2, y: x + 1, z: w, w: 5}",
                        "m: {values: {x: sum(x), y: sum(y), z: sum(z)}}",
                        "n: {values: {n: count(*)}}")
                .addEvent(0, 1, "'x':3,'w':1")
                .addEvent(0, 2, "'x':'N/A'")
                .run();

        assertThat(runner.formatResults()).containsExactly("m global {'x':6,'y':7,'z':1}", "n global {'n':2}");
        assertThat(runner.deadLetters).containsExactly("0:1 bad-value for [m]");
    }

    @Test
    void unnestsArraysInOrder() {
        ReferenceModelRunner runner = new ReferenceModelRunner(
                        "nulls: ['-']\nstreams: {lines: {unnest: {item: items}}, tags: {from: lines, unnest: {tag: item.tags}}}",
                        "lines: {from: lines, values: {n: count(*), first: first(item.a.b), last: last(item.a.b)}}",
                        "tags: {from: tags, values: {n: count(*), named: count(tag)}}")
                .addEvent(0, 1, "'items':[{'a':{'b':9},'tags':['x','-']},null,{'a.b':1,'tags':[]},7]")
                .addEvent(0, 2, "'items':[]")
                .addEvent(0, 3, "")
                .addEvent(0, 4, "'items':{}")
                .run();

        assertThat(runner.formatResults())
                .containsExactly("lines global {'n':4,'first':9,'last':1}", "tags global {'n':2,'named':1}");
        assertThat(runner.deadLetters).containsExactly("0:3 bad-value for [lines, tags]");
        assertThat(runner.formatCount(EventOutcome.COUNTED)).isEqualTo("1");
        assertThat(runner.formatCount(EventOutcome.FILTERED)).isEqualTo("2");
    }

    @Test
    void dateKeepsItsTypeInElementsAndAggregates(@TempDir Path directory) throws IOException {
        Path schema = Files.writeString(directory.resolve("r.avsc"), """
                {"type": "record", "name": "R", "fields": [{"name": "t", "type": "string"},
                  {"name": "items", "type": {"type": "array", "items": {"type": "int", "logicalType": "date"}}}]}""");
        // The time as a string of 13 bytes, then a block of the epoch days 9 and 1.
        String avroRecord = (char) 26 + Long.toString(T0) + new String(new char[] {4, 18, 2, 0});
        ReferenceModelRunner runner = new ReferenceModelRunner(
                        "format: avro\n  schema: " + schema + "\n" + LINES,
                        "m: {from: lines, values: {a: sum(day(item)), b: day(max(item)), c: day(last(item))}}")
                .addRecord(0, T0 * 2, avroRecord)
                .run();

        assertThat(runner.formatResults()).containsExactly("m global {'a':12,'b':10,'c':2}");
    }

    @Test
    void metricTakesAllOrNoneOfAnEventsRowsOverAllPaths() {
        ReferenceModelRunner runner = new ReferenceModelRunner(
                        "streams: {lines: {unnest: {x: items}}, large: {where: x > 10}}",
                        "sum: {from: [large, lines], values: {s: sum(x)}}",
                        "count: {from: [large, lines], values: {n: count(*)}}")
                .addEvent(0, 1, "'x':20,'items':[1,2]")
                .addEvent(0, 2, "'x':30,'items':[4,'N/A']")
                .addEvent(0, 3, "'x':5,'items':[8]")
                .run();

        assertThat(runner.formatResults()).containsExactly("sum global {'s':31}", "count global {'n':7}");
        assertThat(runner.deadLetters).containsExactly("0:1 bad-value for [sum]");
        assertThat(runner.formatCount(EventOutcome.PARTLY_COUNTED)).isEqualTo("1");
    }

    @Test
    void eventIsLateOnlyIfItHasRows() {
        ReferenceModelRunner runner = new ReferenceModelRunner(
                        LINES, "m: {from: lines, window: 1m, values: {n: count(*)}}")
                .addEvent(0, 200, "")
                .addEvent(0, 1, "'items':[]")
                .addEvent(0, 2, "'items':[1,2]")
                .run();

        assertThat(runner.deadLetters).containsExactly("0:2 late for [m]");
    }

    @Test
    void rejectsEventWithTooManyRows() {
        ReferenceModelRunner runner = new ReferenceModelRunner(LINES, "m: {from: lines, values: {n: count(*)}}")
                .addEvent(0, 1, "'items':[" + "1,".repeat(Limits.MAX_ARRAY_LENGTH) + "1]")
                .run();

        assertThat(runner.deadLetters).containsExactly("0:0 too-large for [m]");
    }

    @Test
    void releasedVersionRejectedBatchAsOneEvent() {
        String batch = "[{'t':%1$d,'x':1},{},{'t':%1$d,'x':2}]".formatted(T0);
        ReferenceModelRunner runner = new ReferenceModelRunner("", "m: {values: {n: count(*), x: last(x)}}")
                .setCurrentRulesOffset(3)
                .addRecord(0, T0, batch)
                .addRecord(0, T0, "{'t':%1$d}{'t':%1$d}".formatted(T0))
                .addRecord(0, T0, "[]")
                .addRecord(0, T0, batch)
                .addRecord(0, T0, "[]")
                .run();

        assertThat(runner.formatResults()).containsExactly("m global {'n':2,'x':2}");
        assertThat(runner.deadLetters)
                .containsExactly(
                        "0:0 malformed for [m]",
                        "0:1 malformed for [m]",
                        "0:2 malformed for [m]",
                        "0:3 no-time for [m]");
        assertThat(runner.formatCount(EventOutcome.SKIPPED)).isEqualTo("1");
    }
}
