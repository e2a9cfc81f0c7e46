package io.eventd.formats;

import static io.eventd.core.event.TableChange.UNAVAILABLE_VALUE;
import static io.eventd.formats.BinaryFixtures.parseHex;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.event.LogPosition;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableDecodingTest {
    private static final String DEBEZIUM = "key: [id], changelog: debezium";
    private static final String DECIMAL = "'name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'}";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            key: [id]                             | 7                                            | delete 7
            key: [id]                             | a:b                                          | delete a%3Ab
            key: [id]                             | '7'                                          | delete 7
            key: [id]                             | {0F8F}                                       | delete {0F8F}
            key: [id]                             | {'other':1, 'id':7.0}                        | delete 7
            key: [id]                             | {'schema':{'type':'string'},'payload':'x'}   | delete x
            key: [id]                             | {'schema':null,'payload':{'id':'7'}}         | delete 7
            key: [schema]                         | {'schema':'public','payload':1}              | delete public
            key: [a, b.c]                         | {'b':{'c':2},'a':'x'}                        | delete x:2
            key: [a, b.c]                         | x:2                                          | delete x:2
            key: [_key]                           | {'id':7}                                     | delete {"id"%3A7}
            key: [id], fields: {id: lower(id)}    | ABC                                          | delete abc
            key: [id], fields: {id: lower(code)}  | {'code':'ABC'}                               | delete abc
            key: [id], fields: {id: lower(code)}  | {'id':'abc'}                                 | delete abc
            key: [id], fields: {id: lower(code)}  | abc                                          | delete abc
            """)
    void tombstoneDeletesRowOfRecordKey(String settings, String key, String expected) {
        assertThat(new TableDecoderFixture(settings).decode(key, null)).isEqualTo(expected);
    }

    @Test
    void rejectsRecordsWithoutKey() {
        TableDecoderFixture table = new TableDecoderFixture("key: [id]", "v");

        assertThat(table.decode("7", "{'v':1}")).isEqualTo("bad-value: the table's key (id) is missing or null");
        assertThat(table.decode(null, null)).startsWith("bad-value: the tombstone's record key does not have");
        assertThat(table.decode("{'sku':7}", null)).startsWith("bad-value: the tombstone's record key does not have");
        assertThat(table.decodeBytes(parseHex("0000000000000007"), null))
                .startsWith("malformed: the record's key is not text");
        assertThat(table.decode(null, " ")).isEqualTo("skipped");
    }

    @Test
    void rejectedRecordDeletesItsRowIfItsKeyCanBeFound() {
        TableDecoderFixture table = new TableDecoderFixture("key: [id]", "v");

        assertThat(table.decode(null, "{'id':'7','v':1}")).isEqualTo("upsert 7: 1");
        assertThat(table.decode("8", "{'v':1e999,'id':7}")).startsWith("delete 7, too-large");
        assertThat(table.decode("8", "{'id':7,")).startsWith("delete 8, malformed");
        assertThat(table.decode(null, "{'id':7,")).startsWith("malformed");
    }

    @Test
    void decodesEachOperation() {
        TableDecoderFixture table = new TableDecoderFixture(DEBEZIUM, "v");

        assertThat(table.decode(null, "{'before':null,'after':{'id':1,'v':2},'op':'r'}"))
                .isEqualTo("upsert 1: 2");
        assertThat(table.decode(null, "{'before':{'id':1,'v':9},'after':{'id':1},'op':'u'}"))
                .isEqualTo("upsert 1: null");
        assertThat(table.decode(null, "{'before':{'id':1},'after':{'id':2,'v':3},'op':'u'}"))
                .isEqualTo("delete 1, upsert 2: 3");
        assertThat(table.decode(null, "{'before':{'id':1},'after':{'id':null},'op':'u'}"))
                .startsWith("delete 1, bad-value");
        assertThat(table.decode(null, "{'before':{'id':1,'v':0},'after':null,'op':'d'}"))
                .isEqualTo("delete 1");
        assertThat(table.decode("{'id':4}", "{'before':null,'op':'d'}")).isEqualTo("delete 4");
        assertThat(table.decode("{'id':4}", null)).isEqualTo("delete 4");
        assertThat(table.decode("{'other':4}", null)).isEqualTo("skipped");
        assertThat(table.decode(null, "{'schema':null,'payload':null}")).isEqualTo("skipped");
        assertThat(table.decode(null, "{'op':'t'}")).isEqualTo("truncate");
        assertThat(table.decode(null, "{'op':'m'}")).isEqualTo("skipped");
        assertThat(table.decode(null, "{'op':'x'}")).startsWith("malformed: op is \"x\"");
        assertThat(table.decode(null, "{'id':1}")).contains("not a Debezium envelope");
    }

    @Test
    void rejectsDeletionWithoutKey() {
        assertThat(new TableDecoderFixture(DEBEZIUM).decode("{'pk':5}", "{'before':{'pk':5,'id':null},'op':'d'}"))
                .contains("log whole rows (REPLICA IDENTITY FULL)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            [id]    | {'id':0}                           | 0  | 'lsn':4 | delete 0
            [id]    | {'pk':5}                           | 7  | 'lsn':4 | delete 7
            [id]    | {'pk':5}                           | 0  | 'pos':4 | delete 0
            [id]    | {'pk':5}                           | 0  | 'lsn':4 | conditionally delete 0
            [id]    | {'schema':null,'payload':{'pk':5}} | '' | 'lsn':4 | `conditionally delete `
            [id]    | 5                                  | 0  | 'lsn':4 | conditionally delete 0
            [pk,id] | {'pk':5}                           | 0  | 'lsn':4 | conditionally delete 5:0
            [pk,id] | {'pk':5,'id':0}                    | 0  | 'lsn':4 | delete 5:0
            """)
    void deletionByPossiblePlaceholderIsConditional(
            String key, String recordKey, String id, String source, String expected) {
        String deletion = "{'before':{'pk':5,'id':%s},'op':'d','source':{%s}}".formatted(id, source);

        assertThat(new TableDecoderFixture("changelog: debezium, key: " + key).decode(recordKey, deletion))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            org.apache.kafka.connect.data.Decimal | 'BNI='                     | 12.34
            org.apache.kafka.connect.data.Decimal | 12.5                       | 12.5
            org.apache.kafka.connect.data.Decimal | null                       | null
            io.debezium.data.VariableScaleDecimal | {'scale':1,'value':'Dw=='} | 1.5
            io.debezium.time.Date                 | -2                         | -172800000
            io.debezium.time.MicroTimestamp       | -1500                      | -2
            io.debezium.time.NanoTimestamp        | 1700000000123456789        | 1700000000123
            io.debezium.time.ZonedTimestamp       | '1970-01-01T00:00:01.500999Z' | 1500
            io.debezium.time.MicroTime            | 1500                       | 1.5
            """)
    void decodesLogicalTypesByTheSchema(String typeName, String value, String expected) {
        String type = "'name':'" + typeName + "','parameters':{'scale':'2'}";

        assertThat(new TableDecoderFixture(DEBEZIUM, "v").decode(null, formatWrapped(type, value)))
                .isEqualTo("upsert 1: " + expected);
    }

    @Test
    void decodesRandomDecimals() {
        TableDecoderFixture table = new TableDecoderFixture(DEBEZIUM, "v");
        Random random = new Random(1);
        for (int count = 0; count < 500; count++) {
            byte[] unscaled = new byte[1 + random.nextInt(20)];
            random.nextBytes(unscaled);
            BigDecimal expected = new BigDecimal(new BigInteger(unscaled), 2).stripTrailingZeros();

            assertThat(table.decode(
                            null,
                            formatWrapped(DECIMAL, "'" + Base64.getEncoder().encodeToString(unscaled) + "'")))
                    .isEqualTo("upsert 1: " + expected.toPlainString());
        }
        assertThat(table.decode(null, formatWrapped(DECIMAL, "'1.5'"))).startsWith("delete 1, bad-value");
    }

    @Test
    void decodesLogicalTypesInsideArraysAndStructs() {
        String type = "'items':{'fields':[{'field':'price'," + DECIMAL + "}]}";

        assertThat(new TableDecoderFixture(DEBEZIUM, "v", "v[0].price")
                        .decode(null, formatWrapped(type, "[{'price':'BNI=','tags':['BNI=']},null]")))
                .isEqualTo("upsert 1: [{\"price\":12.34,\"tags\":[\"BNI=\"]},null]|12.34");
    }

    @Test
    void usesTheSchemaOfEachRecordWhereverItIs() {
        TableDecoderFixture table = new TableDecoderFixture(DEBEZIUM, "v");
        String payload = formatPayload("'BNI='");

        assertThat(table.decode(null, formatWrapped(DECIMAL, "'BNI='"))).isEqualTo("upsert 1: 12.34");
        assertThat(table.decode(null, formatWrapped(DECIMAL.replace("'2'", "'3'"), "'BNI='")))
                .isEqualTo("upsert 1: 1.234");
        assertThat(table.decode(null, payload)).isEqualTo("upsert 1: BNI=");
        assertThat(table.decode(null, " { 'payload' : " + payload + " ,\n'schema' : " + formatSchema(DECIMAL) + " } "))
                .isEqualTo("upsert 1: 12.34");
        assertThat(table.decode(null, "{'payload':" + payload + "}")).isEqualTo("upsert 1: BNI=");
    }

    @Test
    void rejectsEveryPrefixOfWrappedRecord() {
        TableDecoderFixture table = new TableDecoderFixture(DEBEZIUM, "v");
        String record = formatWrapped(DECIMAL, "'BNI='");
        for (int length = 1; length < record.length(); length++) {
            assertThat(table.decode(null, record.substring(0, length))).startsWith("malformed");
            assertThat(table.decode(null, record.substring(0, length) + "}")).matches("(malformed|upsert).*");
        }
    }

    @Test
    void marksEachFieldOfUnchangedToastColumn() {
        String after = "{'id':1,'tags':['%s'],'image':'%s'}"
                .formatted(UNAVAILABLE_VALUE, Base64.getEncoder().encodeToString(UNAVAILABLE_VALUE.getBytes(UTF_8)));

        assertThat(new TableDecoderFixture(DEBEZIUM, "tags[1]", "image")
                        .decode(null, "{'op':'u','after':" + after + "}"))
                .isEqualTo("upsert 1: " + UNAVAILABLE_VALUE + "|" + UNAVAILABLE_VALUE);
    }

    @Test
    void readsLogPositionsOfPostgresAndMysql() {
        TableDecoderFixture table = new TableDecoderFixture(DEBEZIUM);
        LogPosition position = table.event.getTableChange().logPosition;

        table.decode(null, "{'op':'t','source':{'lsn':70,'sequence':'[\\'40\\',\\'70\\']','ts_ms':5}}");
        assertThat(new long[] {position.offset, position.commitOffset, position.timeMillis})
                .containsExactly(70, 40, 5);

        table.decode(null, "{'op':'t','source':{'file':'bin.000002','pos':999999}}");
        long earlierOffset = position.offset;
        table.decode(null, "{'op':'t','source':{'file':'bin.000010','pos':4}}");
        assertThat(position.offset).isGreaterThan(earlierOffset);

        table.decode(null, "{'op':'t'}");
        assertThat(position.isKnown()).isFalse();
    }

    @Test
    void checksFieldNamesInAfterAndSuggestsChangelog() {
        byte[] record = formatWrapped(DECIMAL, "1").replace('\'', '"').getBytes(UTF_8);
        MissingFieldDetector table = new TableDecoderFixture(DEBEZIUM, "v", "ids").createDetector();
        MissingFieldDetector stream = new TableDecoderFixture("format: json").createDetector();
        table.addRecord(record, null);
        stream.addRecord(record, null);

        assertThat(table.findMissingFields())
                .map(MissingFieldDetector.MissingField::formatMessage)
                .containsExactly("no event has the field ids; did you mean id?");
        assertThat(table.findChangelogHint()).isEmpty();
        assertThat(stream.findChangelogHint()).get().asString().contains("changelog: debezium");
    }

    private static String formatWrapped(String type, String value) {
        return "{'schema':" + formatSchema(type) + ",'payload':" + formatPayload(value) + "}";
    }

    private static String formatSchema(String type) {
        return "{'fields':[{'field':'after','fields':[{'field':'id'},{'field':'v'," + type + "}]}]}";
    }

    private static String formatPayload(String value) {
        return "{'before':null,'after':{'id':1,'v':" + value + "},'op':'c'}";
    }
}
