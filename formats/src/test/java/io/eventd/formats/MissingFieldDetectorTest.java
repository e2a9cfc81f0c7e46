package io.eventd.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class MissingFieldDetectorTest {
    @Test
    void reportsMissingFieldsWithSuggestions() {
        assertThat(findMissingFieldMessages(
                        DecoderFixture.forJson("userid", "rare", "city", "tags/0", "http/status", "zzz"),
                        "{\"userId\":1,\"geo\":{\"city\":2},\"http.status\":200}",
                        "{\"broken",
                        "{\"rare\":null,\"tags\":[1]}"))
                .containsExactly(
                        "no event has the field userid; did you mean userId?",
                        "no event has the field city; did you mean geo.city?",
                        "no event has the field zzz");
    }

    @Test
    void matchesCsvColumnsIgnoringCase() {
        assertThat(findMissingFieldMessages(
                        DecoderFixture.forCsv(List.of("UserId", "amount"), "userid", "amont"), "1,2"))
                .containsExactly("no event has the field amont; did you mean amount?");
    }

    @Test
    void suggestsStringLiteralWhenFieldNameOccursAsValue() {
        String[] expectedMessages = {
            "no event has the field Berlin; if you meant text, write 'Berlin'", "no event has the field erli"
        };
        assertThat(findMissingFieldMessages(DecoderFixture.forJson("Berlin", "erli"), "{\"city\": \"Berlin\"}"))
                .containsExactly(expectedMessages);
        assertThat(findMissingFieldMessages(DecoderFixture.forCsv(List.of("n", "city"), "Berlin", "erli"), "1,Berlin"))
                .containsExactly(expectedMessages);
    }

    @Test
    void reportsFieldThatOccursInArrayElements() {
        assertThat(findMissingFieldMessages(DecoderFixture.forJson("time"), "{\"data\":[{\"time\":1}]}"))
                .singleElement()
                .asString()
                .contains("the elements of the array data have time", "unnest: {item: data}");
        assertThat(findMissingFieldMessages(DecoderFixture.forJson("items.sku"), "{\"items\":[{\"sku\":1}]}"))
                .singleElement()
                .asString()
                .contains("unnest: {item: items}", "read item.sku")
                .doesNotContain("[0]");
    }

    @Test
    void reportsNothingWithoutValidRecords() {
        assertThat(findMissingFieldMessages(DecoderFixture.forJson("a"), "", "[1]"))
                .isEmpty();
    }

    private static List<String> findMissingFieldMessages(DecoderFixture fixture, String... records) {
        MissingFieldDetector detector = MissingFieldDetector.of(fixture.source, fixture.fields);
        Arrays.stream(records).forEach(record -> detector.addRecord(record.getBytes(UTF_8), null));
        return detector.findMissingFields().stream()
                .map(MissingFieldDetector.MissingField::formatMessage)
                .toList();
    }
}
