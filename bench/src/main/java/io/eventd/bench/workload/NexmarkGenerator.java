package io.eventd.bench.workload;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Generates seeded persons, auctions and bids with the distributions that Nexmark publishes. Events are numbered across
 * the three types, and each epoch of 50 has one person, three auctions and 46 bids, in that order.
 */
final class NexmarkGenerator {
    static final int EVENTS_PER_MINUTE = 600_000;

    /** Ids have equal lengths, so eventd, which breaks ties by text, orders them as SQL orders the numbers. */
    static final long FIRST_ID = 10_000_000;

    private static final long FIRST_BID_ID = 1_000_000_000;
    private static final int EPOCH_LENGTH = 50;
    private static final int AUCTIONS_PER_EPOCH = 3;

    /** The first auction, and the first two persons, of the newest batch of this many ids are hot. */
    private static final int HOT_BATCH_SIZE = 100;

    private static final int IN_FLIGHT_AUCTION_COUNT = 100;
    private static final int ACTIVE_PERSON_COUNT = 1_000;

    /** An event may refer to this many ids that do not exist yet. */
    private static final int ID_LEAD = 10;

    /** Twice the time in which the in-flight auctions are replaced. */
    private static final long MAX_AUCTION_MILLIS =
            2 * 60_000L * IN_FLIGHT_AUCTION_COUNT * EPOCH_LENGTH / AUCTIONS_PER_EPOCH / EVENTS_PER_MINUTE;

    private static final int FIRST_CATEGORY = 10;
    private static final int CATEGORY_COUNT = 5;
    private static final int COLD_CHANNEL_COUNT = 10_000;

    // The average sizes count a text's characters, and eight bytes for a number. A bid's omits its channel and URL.
    private static final int PERSON_BYTES = 200;
    private static final int AUCTION_BYTES = 500;
    private static final int BID_BYTES = 100;

    private static final List<String> HOT_CHANNEL_NAMES = List.of("Google", "Facebook", "Baidu", "Apple");
    private static final List<String> FIRST_NAMES = List.of("Ana", "Bruno", "Chloe", "Daniel", "Elena", "Farid", "Gus");
    private static final List<String> LAST_NAMES = List.of("Becker", "Costa", "Ivanov", "Larsen", "Okafor", "Tanaka");
    private static final List<String> CITIES = List.of("Boise", "Cheyenne", "Phoenix", "Portland", "Seattle");
    private static final List<String> STATES = List.of("AZ", "CA", "ID", "OR", "WA", "WY");

    private final SplittableRandom random;
    private final String letters;
    private final List<Channel> hotChannels;
    private final List<Channel> coldChannels;
    private final StringBuilder json = new StringBuilder();

    enum EventType {
        PERSON,
        AUCTION,
        BID;

        static EventType of(int eventIndex) {
            int offset = eventIndex % EPOCH_LENGTH;
            return offset == 0 ? PERSON : offset <= AUCTIONS_PER_EPOCH ? AUCTION : BID;
        }

        /** Returns how many of the first {@code eventCount} events have this type. */
        int countEvents(int eventCount) {
            return eventCount / EPOCH_LENGTH * countInEpoch(EPOCH_LENGTH) + countInEpoch(eventCount % EPOCH_LENGTH);
        }

        private int countInEpoch(int eventCount) {
            return (int) IntStream.range(0, eventCount)
                    .filter(index -> of(index) == this)
                    .count();
        }
    }

    /** The key is the id of the person, of the auction, or of the bid's auction. */
    record KeyedEvent(long key, String json) {
        byte[] encodeKey() {
            return Long.toString(key).getBytes(US_ASCII);
        }
    }

    private record Channel(String name, String url) {}

    NexmarkGenerator(long seed) {
        random = new SplittableRandom(seed);
        letters = new String(random.ints(1 << 20, 'a', 'z' + 1).toArray(), 0, 1 << 20);
        hotChannels = HOT_CHANNEL_NAMES.stream()
                .map(name -> new Channel(name, generateUrl()))
                .toList();
        coldChannels = IntStream.range(0, COLD_CHANNEL_COUNT)
                .mapToObj(index -> new Channel(
                        "channel-" + index,
                        generateUrl() + (random.nextInt(10) > 0 ? "&channel_id=" + random.nextInt(1 << 30) : "")))
                .toList();
    }

    KeyedEvent generateEvent(int eventIndex, long timeMillis) {
        json.setLength(0);
        long key = switch (EventType.of(eventIndex)) {
            case PERSON -> appendPerson(eventIndex);
            case AUCTION -> appendAuction(eventIndex, timeMillis);
            case BID -> appendBid(eventIndex);
        };
        appendNumber("eventTime", timeMillis);
        return new KeyedEvent(key, json.append('}').toString());
    }

    /**
     * Returns an event of any type that advances its partition's stream time. It joins nothing, and windowed queries
     * filter it out by its price of 0. {@code id} must be unique, of four digits.
     */
    static KeyedEvent createFinalEvent(int id, long timeMillis) {
        return new KeyedEvent(id, """
                {"id":%d,"auction":0,"bidder":0,"price":0,"channel":"none","url":"none","seller":0,"category":0,\
                "expires":0,"extra":"none","eventTime":%d}""".formatted(id, timeMillis));
    }

    private long appendPerson(int eventIndex) {
        long id = FIRST_ID + computeLastPersonIndex(eventIndex);
        appendNumber("id", id);
        int byteCount = Long.BYTES
                + appendText("name", pickElement(FIRST_NAMES) + " " + pickElement(LAST_NAMES))
                + appendText("emailAddress", generateText(3, 7) + "@" + generateText(3, 5) + ".com")
                + appendText("creditCard", generateCardNumber())
                + appendText("city", pickElement(CITIES))
                + appendText("state", pickElement(STATES));
        appendPadding(PERSON_BYTES - byteCount);
        return id;
    }

    private long appendAuction(int eventIndex, long timeMillis) {
        long id = FIRST_ID + computeLastAuctionIndex(eventIndex);
        long initialBid = generatePrice();
        appendNumber("id", id);
        int textBytes = appendText("itemName", generateText(3, 20)) + appendText("description", generateText(3, 100));
        appendNumber("initialBid", initialBid);
        appendNumber("reserve", initialBid + generatePrice());
        appendNumber("expires", timeMillis + 1 + random.nextLong(MAX_AUCTION_MILLIS));
        appendNumber("seller", pickPerson(eventIndex, 0));
        appendNumber("category", FIRST_CATEGORY + random.nextInt(CATEGORY_COUNT));
        appendPadding(AUCTION_BYTES - 6 * Long.BYTES - textBytes);
        return id;
    }

    private long appendBid(int eventIndex) {
        long auction = pickAuction(eventIndex);
        Channel channel = pickElement(random.nextBoolean() ? hotChannels : coldChannels);
        appendNumber("id", FIRST_BID_ID + eventIndex);
        appendNumber("auction", auction);
        appendNumber("bidder", pickPerson(eventIndex, 1));
        appendNumber("price", generatePrice());
        appendText("channel", channel.name());
        appendText("url", channel.url());
        appendPadding(BID_BYTES - 4 * Long.BYTES);
        return auction;
    }

    /** Half of the bids are for the hot auction, and the others for one in flight. */
    private long pickAuction(int eventIndex) {
        int last = computeLastAuctionIndex(eventIndex);
        return FIRST_ID
                + (random.nextBoolean()
                        ? last - last % HOT_BATCH_SIZE
                        : random.nextInt(Math.max(0, last - IN_FLIGHT_AUCTION_COUNT), last + 1 + ID_LEAD));
    }

    /** Three in four are the hot person at {@code hotOffset} in the batch, and the others are any active person. */
    private long pickPerson(int eventIndex, int hotOffset) {
        int last = computeLastPersonIndex(eventIndex);
        return FIRST_ID
                + (random.nextInt(4) > 0
                        ? last - last % HOT_BATCH_SIZE + hotOffset
                        : random.nextInt(Math.max(0, last + 1 - ACTIVE_PERSON_COUNT), last + 1 + ID_LEAD));
    }

    private static int computeLastPersonIndex(int eventIndex) {
        return eventIndex / EPOCH_LENGTH;
    }

    private static int computeLastAuctionIndex(int eventIndex) {
        return eventIndex / EPOCH_LENGTH * AUCTIONS_PER_EPOCH
                + Math.min(eventIndex % EPOCH_LENGTH, AUCTIONS_PER_EPOCH)
                - 1;
    }

    /** Log-uniform from 100 to 100 million. */
    private long generatePrice() {
        return Math.round(Math.pow(10, random.nextDouble(2, 8)));
    }

    private String generateUrl() {
        return "https://www.example.com/%s/%s/%s/item.htm?query=1"
                .formatted(generateText(3, 5), generateText(3, 5), generateText(3, 5));
    }

    private String generateCardNumber() {
        return String.join(
                " ", random.ints(4, 1_000, 10_000).mapToObj(Integer::toString).toList());
    }

    /** {@code maxLength} is exclusive. */
    private String generateText(int minLength, int maxLength) {
        int length = random.nextInt(minLength, maxLength);
        int start = random.nextInt(letters.length() - length);
        return letters.substring(start, start + length);
    }

    private <T> T pickElement(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private void appendPadding(int averageLength) {
        int deviation = averageLength / 5;
        appendText("extra", generateText(averageLength - deviation, averageLength + deviation + 1));
    }

    private void appendNumber(String name, long value) {
        appendName(name).append(value);
    }

    /** Returns the length of the value, which needs no escaping. */
    private int appendText(String name, String value) {
        appendName(name).append('"').append(value).append('"');
        return value.length();
    }

    private StringBuilder appendName(String name) {
        return json.append(json.isEmpty() ? "{\"" : ",\"").append(name).append("\":");
    }
}
