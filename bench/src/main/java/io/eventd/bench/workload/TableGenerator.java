package io.eventd.bench.workload;

import static io.eventd.bench.workload.InputDataset.PARTITIONS;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.eventd.cli.load.TopicWriter;
import java.math.BigDecimal;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Writes the seeded topic of a table: a snapshot with a row for each user of the dataset, and then changes. */
final class TableGenerator {
    private static final int EVENTS_PER_CUSTOMER_UPDATE = 1_000;
    private static final int PROVINCE_COUNT = 30;
    private static final long SNAPSHOT_AGE_MILLIS = 60_000;
    private static final List<String> STATUSES = List.of("NEW", "PAID", "PACKED", "SHIPPED", "DELIVERED");

    private final InputDataset input;
    private final TopicWriter writer;
    private final long startMillis;
    private final SplittableRandom random = new SplittableRandom(4);

    /** The current row of an order. */
    private record OrderRow(int id, int statusIndex, int cents) {
        String toJson() {
            return "{\"id\":" + id + ",\"userId\":\"user-" + id / 3 + "\",\"status\":\"" + STATUSES.get(statusIndex)
                    + "\",\"amount\":" + BigDecimal.valueOf(cents, 2) + ",\"channel\":\"web\"}";
        }
    }

    TableGenerator(InputDataset input, TopicWriter writer, long startMillis) {
        this.input = input;
        this.writer = writer;
        this.startMillis = startMillis;
    }

    /** Excludes the final rows. */
    static int countCustomerRecords(InputDataset input) {
        return input.users() + input.events() / EVENTS_PER_CUSTOMER_UPDATE;
    }

    /** Ends with {@code finalRowCount} new customers at {@code endMillis}, which advance every partition's watermark. */
    void writeCustomers(int finalRowCount, long endMillis) {
        for (int user = 0; user < input.users(); user++) {
            writeCustomer(user, startMillis - SNAPSHOT_AGE_MILLIS);
        }
        for (int update = 0; update < countCustomerRecords(input) - input.users(); update++) {
            long time = startMillis + input.computeOffsetMillis(update * EVENTS_PER_CUSTOMER_UPDATE);
            writeCustomer(random.nextInt(input.users()), time);
        }
        for (int count = 0; count < finalRowCount; count++) {
            writeCustomer(input.users() + count, endMillis);
        }
    }

    /**
     * Each event of the dataset is one record. An order moves through the statuses, and is then deleted and replaced by
     * a new one. {@code before} is complete, which Flink requires.
     */
    void writeOrderChangelog() {
        OrderRow[] rows = new OrderRow[input.users()];
        for (int id = 0; id < rows.length; id++) {
            rows[id] = createOrder(id, random.nextInt(STATUSES.size()));
            writeChange(id, startMillis - SNAPSHOT_AGE_MILLIS, "r", null, rows[id]);
        }
        int nextId = rows.length;
        for (int eventIndex = 0; eventIndex < input.events(); eventIndex++) {
            long time = startMillis + input.computeOffsetMillis(eventIndex);
            int index = random.nextInt(rows.length);
            OrderRow before = rows[index];
            if (before.statusIndex == STATUSES.size() - 1 && eventIndex + 2 < input.events()) {
                writeChange(before.id, time, "d", before, null);
                writeOrderRecord(before.id, time, null);
                rows[index] = createOrder(nextId++, 0);
                writeChange(rows[index].id, time, "c", null, rows[index]);
                eventIndex += 2;
            } else {
                rows[index] = new OrderRow(before.id, (before.statusIndex + 1) % STATUSES.size(), before.cents);
                writeChange(before.id, time, "u", before, rows[index]);
            }
        }
    }

    private void writeCustomer(int user, long time) {
        String json = "{\"userId\":\"user-" + user + "\",\"name\":\"Customer " + user + "\",\"province\":\"province-"
                + random.nextInt(PROVINCE_COUNT) + "\",\"eventTime\":" + time + "}";
        writeRecord(DatasetProfile.CUSTOMERS, user, "user-" + user, time, json);
    }

    private OrderRow createOrder(int id, int statusIndex) {
        return new OrderRow(id, statusIndex, random.nextInt(100, 100_000));
    }

    private void writeChange(int id, long time, String operation, @Nullable OrderRow before, @Nullable OrderRow after) {
        String json = "{\"before\":" + (before == null ? null : before.toJson())
                + ",\"after\":" + (after == null ? null : after.toJson())
                + ",\"source\":{\"version\":\"3.7.1.Final\",\"connector\":\"postgresql\",\"name\":\"shop\",\"ts_ms\":"
                + time + ",\"db\":\"shop\",\"schema\":\"public\",\"table\":\"orders\"},\"op\":\"" + operation
                + "\",\"ts_ms\":" + time + "}";
        writeOrderRecord(id, time, json);
    }

    private void writeOrderRecord(int id, long time, @Nullable String json) {
        writeRecord(DatasetProfile.ORDER_CHANGELOG, id, "{\"id\":" + id + "}", time, json);
    }

    private void writeRecord(DatasetProfile profile, int keyNumber, String key, long time, @Nullable String json) {
        writer.writeGeneratedTableRecord(
                input.getTopic(profile),
                keyNumber % PARTITIONS,
                time,
                key.getBytes(US_ASCII),
                json == null ? null : json.getBytes(US_ASCII));
    }
}
