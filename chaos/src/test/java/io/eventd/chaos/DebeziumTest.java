package io.eventd.chaos;

import static io.eventd.testing.Waits.createWait;
import static io.eventd.testing.Waits.waitUntil;
import static io.eventd.testing.Waits.waitUntilAsserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.chaos.cluster.ChaosCluster;
import io.eventd.chaos.cluster.ServiceProcess;
import io.eventd.chaos.debezium.DebeziumConnector;
import io.eventd.chaos.debezium.PostgresServer;
import io.eventd.core.config.Pipeline;
import io.eventd.core.event.TableChange;
import io.eventd.core.journal.CheckpointProgress;
import io.eventd.kafka.JournalReader;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.redis.client.ResultReader;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real Debezium on real PostgreSQL, with its default replica identity. Its logs are kept in {@code target/chaos}. */
@Tag("slow")
class DebeziumTest {
    private static final long SEED = 7;
    private static final int ID_COUNT = 400;
    private static final List<String> STATUSES = List.of("NEW", "PAID", "SHIPPED", "HELD");

    private static final String PIPELINE = """
            name: shop
            flink: {parallelism.default: 2}
            source: {topics: [shop.public.orders], changelog: debezium, key: [id]}
            metrics:
              orders:
                by: [status]
                values:
                  n: count(*)
                  revenue: sum(total)
                  largest: max(total)
                  weight: sum(kilograms)
                  characters: sum(length(notes))
                  newest: max(created)
                  firstDue: min(due)
            """;

    private static final String EXPECTED_PAYLOADS = """
            select status, format(
                '{"n":%s,"revenue":%s,"largest":%s,"weight":%s,"characters":%s,"newest":%s,"firstDue":%s}',
                count(*), trim_scale(sum(total)), trim_scale(max(total)), trim_scale(sum(kilograms)), sum(length(notes)),
                floor(extract(epoch from max(created)) * 1000), trim_scale(extract(epoch from min(due)) * 1000))
            from orders group by status
            """;

    private final Random random = new Random(SEED);

    @Test
    void redisEqualsGroupByOfTheDatabaseAfterTaskManagerKill(@TempDir Path databaseDirectory)
            throws IOException, SQLException {
        Path directory = Path.of("target", "chaos", "debezium").toAbsolutePath();
        FileUtils.deleteDirectory(directory.toFile());
        try (PostgresServer server = new PostgresServer(databaseDirectory, directory.resolve("postgres.log"));
                Connection connection = server.openConnection();
                Statement database = connection.createStatement();
                ChaosCluster cluster = new ChaosCluster(PIPELINE, "shop.yaml", ServiceMain::createCommand, directory)) {
            database.execute("""
                    create table orders (
                        id int primary key, status text not null, total numeric(10, 2) not null, kilograms numeric,
                        created timestamp, due date, notes text);
                    alter table orders alter notes set storage external
                    """);
            changeRows(database, 500);
            try (DebeziumConnector connector = new DebeziumConnector(server, cluster.getPipeline())) {
                cluster.startServices();
                awaitEqualResults(cluster, connector, database);

                changeRows(database, 1000);
                database.execute("truncate orders");
                changeRows(database, 1000);
                awaitEqualResults(cluster, connector, database);

                ServiceProcess taskManager = findActiveTaskManager(cluster);
                changeRows(database, 1000);
                taskManager.kill();
                // This includes the truncation.
                connector.redeliverChanges(2500);
                changeRows(database, 1000);
                database.execute("delete from orders where status = 'HELD'");
                awaitEqualResults(cluster, connector, database);

                assertThat(cluster.getFlink().getCheckpointStats().restoredId()).isPositive();
                assertThat(connector.hasSentText(TableChange.UNAVAILABLE_VALUE)).isTrue();
                assertThat(connector.hasSentText("\"op\":\"t\"")).isTrue();
                assertEachRecordAccepted(cluster.getPipeline(), connector);
            }
        }
    }

    private void changeRows(Statement database, int statementCount) throws SQLException {
        for (int count = 0; count < statementCount; count++) {
            database.execute(createRandomStatement());
        }
    }

    /** A key change also sets the notes, because Debezium would give the new key no TOAST value. */
    private String createRandomStatement() {
        int id = random.nextInt(ID_COUNT);
        int otherId = random.nextInt(ID_COUNT);
        String status = "'" + STATUSES.get(random.nextInt(STATUSES.size())) + "'";
        String total = random.nextInt(-10_000, 1_000_000) + " / 100.0";
        String notes = "repeat('n', " + (random.nextBoolean() ? random.nextInt(50) : random.nextInt(3000, 6000)) + ")";
        return switch (random.nextInt(10)) {
            case 0, 1, 2, 3 ->
                """
                    insert into orders values (%d, %s, %s, %d * 0.125, timestamp '2024-01-01' + %d * interval '1.234567 s',
                        date '2024-01-01' + %d, %s) on conflict do nothing
                    """.formatted(
                        id, status, total, random.nextInt(1000), random.nextInt(1_000_000), random.nextInt(999), notes);
            case 4, 5 -> "update orders set status = %s, total = %s where id = %d".formatted(status, total, id);
            case 6 -> "update orders set total = total + 1 where id between %d and %d".formatted(id, id + 3);
            case 7 -> "update orders set notes = %s where id = %d".formatted(notes, id);
            case 8 ->
                "update orders set id = %2$d, notes = %3$s where id = %1$d and %2$d not in (select id from orders)"
                        .formatted(id, otherId, notes);
            default -> "delete from orders where id = " + id;
        };
    }

    private static ServiceProcess findActiveTaskManager(ChaosCluster cluster) {
        waitUntil(() -> cluster.getFlink().listTaskManagerIds().size()
                == cluster.getTaskManagers().size());
        String activeId = cluster.getFlink().listSinkTaskManagerIds().getFirst();
        return cluster.getTaskManagers().stream()
                .filter(taskManager -> taskManager.getInstanceId().equals(activeId))
                .findFirst()
                .orElseThrow();
    }

    private static void awaitEqualResults(ChaosCluster cluster, DebeziumConnector connector, Statement database)
            throws SQLException {
        Map<String, String> expectedPayloads = new TreeMap<>();
        try (ResultSet groups = database.executeQuery(EXPECTED_PAYLOADS)) {
            while (groups.next()) {
                expectedPayloads.put(groups.getString(1), groups.getString(2));
            }
        }
        assertThat(expectedPayloads).isNotEmpty();
        try (ResultReader reader = ResultReader.open(cluster.getPipeline())) {
            waitUntilAsserted(() -> {
                cluster.checkServicesAlive();
                long sentCount = connector.getSentCount();
                Map<String, String> payloads = new TreeMap<>();
                reader.forEachResult("orders", result -> payloads.put(result.dimensionValue(), result.payload()));
                assertThat(payloads).as("after %d records", sentCount).isEqualTo(expectedPayloads);
            });
        }
    }

    private static void assertEachRecordAccepted(Pipeline pipeline, DebeziumConnector connector) {
        try (JournalReader journal = JournalReader.open(KafkaClientFactory.of(pipeline), pipeline)) {
            CheckpointProgress progress = createWait()
                    .until(
                            () -> journal.poll().getCommittedProgress(),
                            committed -> committed != null
                                    && committed.counters().recordsRead() >= connector.getSentCount());
            assertThat(progress.counters().counted()).isEqualTo(connector.getSentCount());
            assertThat(progress.counters().rejectedRows()).isZero();
            assertThat(progress.inputs().getFirst().isSnapshotRead()).isTrue();
        }
    }
}
