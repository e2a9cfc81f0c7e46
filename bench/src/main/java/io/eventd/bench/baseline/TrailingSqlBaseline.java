package io.eventd.bench.baseline;

import static io.eventd.bench.baseline.SqlTables.formatInterval;
import static java.util.stream.Collectors.joining;

import io.eventd.bench.workload.CardFeatures;
import io.eventd.bench.workload.CardFeatures.Feature;
import io.eventd.bench.workload.CardFeatures.Horizon;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.TableEnvironment;

/** The {@link CardFeatures} in Flink SQL, with state on the heap. SQL has no trailing window, and two substitutes. */
public final class TrailingSqlBaseline {
    public enum Query {
        /** One row for each event, with the features as of that event. */
        OVER_RANGE,
        /** One row for each card, horizon and step. */
        SLIDING_WINDOWS
    }

    private TrailingSqlBaseline() {}

    /** The arguments are the job's directory and the name of a {@link Query}. */
    public static void main(String[] arguments) throws Exception {
        Path directory = Path.of(arguments[0]);
        BaselineJobSpec job = BaselineJobSpec.read(directory);
        TableEnvironment tables = FlinkSqlBaseline.createEnvironment(job, directory, "hashmap");
        tables.executeSql("CREATE VIEW payments AS SELECT userId, eventTime, rowTime, amount, symbol FROM `%s`"
                        .formatted(job.pipeline().sources().getFirst().name())
                + " WHERE `type` = 'ORDER'");
        List<String> inserts = switch (Query.valueOf(arguments[1])) {
            case OVER_RANGE -> List.of(buildOverInsert());
            case SLIDING_WINDOWS ->
                CardFeatures.HORIZONS.stream()
                        .map(TrailingSqlBaseline::buildSlidingInsert)
                        .toList();
        };
        StatementSet statements = tables.createStatementSet();
        inserts.forEach(statements::addInsertSql);
        statements.execute().await();
    }

    /**
     * Flink allows one OVER window in each SELECT. Nested queries write one row for each event, where a statement for
     * each horizon would write three. The range includes both its bounds, so it is a millisecond less than the horizon.
     */
    private static String buildOverInsert() {
        String rows = "payments";
        for (Horizon horizon : CardFeatures.HORIZONS) {
            rows = """
                    (SELECT *, %s FROM %s
                     WINDOW w AS (PARTITION BY userId ORDER BY rowTime RANGE BETWEEN %s PRECEDING AND CURRENT ROW))""".formatted(
                            formatAggregates(horizon, " OVER w"),
                            rows,
                            formatInterval(horizon.length().toMillis() - 1));
        }
        List<Feature> features = CardFeatures.HORIZONS.stream()
                .flatMap(horizon -> horizon.features().stream())
                .toList();
        return buildInsert("eventTime + 1", features, rows);
    }

    private static String buildSlidingInsert(Horizon horizon) {
        String rows = """
                (SELECT userId, window_end, %s FROM TABLE(HOP(TABLE payments, DESCRIPTOR(rowTime), %s, %s))
                 GROUP BY window_start, window_end, userId)""".formatted(
                        formatAggregates(horizon, ""),
                        formatInterval(horizon.step().toMillis()),
                        formatInterval(horizon.length().toMillis()));
        return buildInsert("MILLIS(window_end)", horizon.features(), rows);
    }

    private static String formatAggregates(Horizon horizon, String suffix) {
        return horizon.features().stream()
                .map(feature -> feature.aggregate() + suffix + " AS " + feature.name())
                .collect(joining(", "));
    }

    private static String buildInsert(String windowEnd, List<Feature> features, String rows) {
        return """
                INSERT INTO results SELECT CONCAT(
                  '{"metric":"%s","dimensionValue":"', userId, '","windowEnd":', CAST(%s AS STRING),
                  ',"payload":{', %s, '}}')
                FROM %s""".formatted(
                        CardFeatures.METRIC,
                        windowEnd,
                        FlinkSqlBaseline.formatPayload(features.stream().map(Feature::name)),
                        rows);
    }
}
