package io.eventd.bench.workload;

import static io.eventd.bench.workload.NexmarkGenerator.FIRST_ID;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.eventd.bench.workload.NexmarkGenerator.EventType;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class NexmarkGeneratorTest {
    private static final int EVENT_COUNT = 30_003;
    private static final List<JsonNode> EVENTS = generateEvents(EVENT_COUNT);
    private static final List<JsonNode> PERSONS = selectEventsWithField("name");
    private static final List<JsonNode> AUCTIONS = selectEventsWithField("seller");
    private static final List<JsonNode> BIDS = selectEventsWithField("bidder");

    @Test
    void generatesTypesInPublishedProportions() {
        assertThat(List.of(PERSONS.size(), AUCTIONS.size(), BIDS.size()))
                .containsExactly(601, 1_802, 27_600)
                .containsExactly(
                        EventType.PERSON.countEvents(EVENT_COUNT),
                        EventType.AUCTION.countEvents(EVENT_COUNT),
                        EventType.BID.countEvents(EVENT_COUNT));
    }

    @Test
    void generatesSameEventsForSameSeed() {
        assertThat(generateEvents(100)).isEqualTo(EVENTS.subList(0, 100));
    }

    @Test
    void skewsTowardHotAuctionsPersonsAndChannels() {
        assertThat(computeShare(BIDS, bid -> bid.get("auction").asLong() % 100 == 0))
                .isCloseTo(0.5, within(0.02));
        assertThat(computeShare(BIDS, bid -> bid.get("bidder").asLong() % 100 == 1))
                .isCloseTo(0.75, within(0.02));
        assertThat(computeShare(AUCTIONS, auction -> auction.get("seller").asLong() % 100 == 0))
                .isCloseTo(0.75, within(0.04));
        assertThat(computeShare(BIDS, bid -> bid.get("channel").asString().startsWith("channel-")))
                .isCloseTo(0.5, within(0.02));
    }

    @Test
    void bidsReferToAuctionsInFlight() {
        long newestAuction = FIRST_ID - 1;
        for (JsonNode event : EVENTS) {
            if (event.has("seller")) {
                assertThat(event.get("id").asLong()).isEqualTo(++newestAuction);
                assertThat(event.get("expires").asLong()
                                - event.get("eventTime").asLong())
                        .isBetween(1L, 333L);
            } else if (event.has("bidder")) {
                assertThat(event.get("auction").asLong()).isBetween(newestAuction - 100, newestAuction + 10);
            }
        }
    }

    @Test
    void pricesAreLogUniform() {
        Map<Integer, Long> countsByDigitCount = BIDS.stream()
                .collect(groupingBy(bid -> bid.get("price").asString().length(), counting()));

        assertThat(countsByDigitCount).containsOnlyKeys(3, 4, 5, 6, 7, 8);
        assertThat(countsByDigitCount.values())
                .allSatisfy(count -> assertThat(count).isCloseTo(BIDS.size() / 6L, within(250L)));
    }

    @Test
    void padsEventsToPublishedAverageSizes() {
        assertThat(8 + sumAverageLengths(PERSONS, "name", "emailAddress", "creditCard", "city", "state", "extra"))
                .isCloseTo(200, within(3.0));
        assertThat(48 + sumAverageLengths(AUCTIONS, "itemName", "description", "extra"))
                .isCloseTo(500, within(5.0));
        assertThat(32 + sumAverageLengths(BIDS, "extra")).isCloseTo(100, within(1.0));
    }

    private static double sumAverageLengths(List<JsonNode> events, String... fields) {
        double totalLength = 0;
        for (String field : fields) {
            totalLength += events.stream()
                    .mapToInt(event -> event.get(field).asString().length())
                    .sum();
        }
        return totalLength / events.size();
    }

    private static double computeShare(List<JsonNode> events, Predicate<JsonNode> condition) {
        return (double) events.stream().filter(condition).count() / events.size();
    }

    private static List<JsonNode> selectEventsWithField(String field) {
        return EVENTS.stream().filter(event -> event.has(field)).toList();
    }

    private static List<JsonNode> generateEvents(int eventCount) {
        NexmarkGenerator generator = new NexmarkGenerator(1);
        return IntStream.range(0, eventCount)
                .mapToObj(index -> generator.generateEvent(index, index / 10).json())
                .map(JsonMapper.shared()::readTree)
                .toList();
    }
}
