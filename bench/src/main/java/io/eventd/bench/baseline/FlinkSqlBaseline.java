package io.eventd.bench.baseline;

import static io.eventd.bench.baseline.SqlTables.formatInterval;
import static java.util.stream.Collectors.joining;

import io.eventd.core.config.Metric;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.config.WindowSpec;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.functions.ScalarFunction;

/** Flink SQL: the aggregations of all metrics in one statement set, with one table for each source and one sink. */
public final class FlinkSqlBaseline {
    private static final Map<String, String> TUNING = Map.of(
            "table.local-time-zone", "UTC",
            "table.optimizer.agg-phase-strategy", "TWO_PHASE",
            "table.optimizer.reuse-source-enabled", "true",
            "table.optimizer.reuse-sink-enabled", "true",
            "table.exec.mini-batch.enabled", "true",
            "table.exec.mini-batch.allow-latency", "1s",
            "table.exec.mini-batch.size", "100000");

    private FlinkSqlBaseline() {}

    /** The arguments are the job's directory and the state backend. */
    public static void main(String[] arguments) throws Exception {
        Path directory = Path.of(arguments[0]);
        BaselineJobSpec job = BaselineJobSpec.read(directory);
        TableEnvironment tables = createEnvironment(job, directory, arguments[1]);
        StatementSet statements = tables.createStatementSet();
        for (BaselineQuery query : job.queries()) {
            tables.executeSql(buildViewDdl(query));
            statements.addInsertSql(buildInsert(query));
        }

        statements.execute().await();
    }

    /** Returns a tuned environment with the job's sources and streams, and the sink {@code results}. */
    static TableEnvironment createEnvironment(BaselineJobSpec job, Path directory, String stateBackend) {
        TableEnvironment tables = createTunedEnvironment(job, directory, stateBackend);
        job.pipeline().sources().forEach(source -> tables.executeSql(SqlTables.buildSourceDdl(job, source)));
        job.workload()
                .streams()
                .forEach(stream -> tables.executeSql("CREATE VIEW `" + stream.name() + "` AS " + stream.sql()));
        tables.executeSql(SqlTables.buildSinkDdl(job));
        return tables;
    }

    /** Returns an environment with this class's functions, and no tables. */
    static TableEnvironment createTunedEnvironment(BaselineJobSpec job, Path directory, String stateBackend) {
        Configuration settings = FlinkTuning.createConfiguration(job, directory, stateBackend);
        TUNING.forEach(settings::setString);
        TableEnvironment tables = TableEnvironment.create(settings);
        tables.createTemporarySystemFunction("QUOTIENT", Quotient.class);
        tables.createTemporarySystemFunction("MILLIS", Millis.class);
        tables.createTemporarySystemFunction("INSTANT_MILLIS", InstantMillis.class);
        return tables;
    }

    /** Returns the arguments of {@code CONCAT} that format the columns as the fields of a JSON object. */
    static String formatPayload(Stream<String> columns) {
        return columns.map("'\"%1$s\":', CAST(`%1$s` AS STRING)"::formatted).collect(joining(", ',', "));
    }

    /** A top-N result is emitted as one row per rank, with the rank as its group. */
    private static String buildInsert(BaselineQuery query) {
        Metric metric = query.metric();
        String rows = buildAggregation(query);
        String group = query.by() == null ? "'" + Metric.GLOBAL + "'" : "`" + query.by() + "`";
        String payload = formatPayload(metric.values().stream().map(NamedExpression::name));
        if (metric.window() instanceof WindowSpec.Total) {
            return """
                    INSERT INTO results SELECT %2$s, CONCAT(
                      '{"metric":"%1$s","dimensionValue":"', %2$s,
                      '","windowStart":null,"windowEnd":null,"payload":{', %3$s, '}}')
                    FROM (%4$s)""".formatted(metric.name(), group, payload, rows);
        }
        Metric.Top top = metric.top();
        if (top != null) {
            rows = """
                    SELECT * FROM (
                      SELECT *, ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY `%s` DESC, %s) AS rowNumber
                      FROM (%s)
                    ) WHERE rowNumber <= %d""".formatted(top.by(), group, rows, top.n());
            payload = "'\"dimensionValue\":\"', " + group + ", '\",', " + payload;
            group = "CAST(rowNumber AS STRING)";
        }
        return """
                INSERT INTO results SELECT CONCAT(
                  '{"metric":"%s","dimensionValue":"', %s, '","windowStart":', CAST(MILLIS(window_start) AS STRING),
                  ',"windowEnd":', CAST(MILLIS(window_end) + %d AS STRING), ',"payload":{', %s, '}}')
                FROM (%s)""".formatted(metric.name(), group, query.windowEndOffsetMillis(), payload, rows);
    }

    private static String buildAggregation(BaselineQuery query) {
        Metric metric = query.metric();
        String values = IntStream.range(0, query.aggregates().size())
                .mapToObj(index -> query.aggregates().get(index).sql() + " AS `"
                        + metric.values().get(index).name() + "`")
                .collect(joining(", "));
        if (metric.window() instanceof WindowSpec.Total) {
            return "SELECT `%s`, %s FROM `%s` GROUP BY `%1$s`".formatted(query.by(), values, metric.name());
        }
        String keys = "window_start, window_end" + (query.by() == null ? "" : ", `" + query.by() + "`");
        return "SELECT %s, %s FROM TABLE(%s) GROUP BY %1$s".formatted(keys, values, buildWindowFunction(query));
    }

    private static String buildWindowFunction(BaselineQuery query) {
        String view = "TABLE `" + query.metric().name() + "`";
        WindowSpec window = query.metric().window();
        return switch (window) {
            case WindowSpec.Session session ->
                "SESSION(%s PARTITION BY `%s`, DESCRIPTOR(rowTime), %s)"
                        .formatted(view, query.by(), formatInterval(BaselineQuery.inclusiveGapMillis(session)));
            case WindowSpec.Fixed fixed
            when fixed.slideMillis() == fixed.sizeMillis() ->
                "TUMBLE(%s, DESCRIPTOR(rowTime), %s)".formatted(view, formatInterval(fixed.sizeMillis()));
            case WindowSpec.Fixed fixed ->
                "HOP(%s, DESCRIPTOR(rowTime), %s, %s)"
                        .formatted(view, formatInterval(fixed.slideMillis()), formatInterval(fixed.sizeMillis()));
            case WindowSpec.Calendar _, WindowSpec.Total _, WindowSpec.Trailing _ ->
                throw BaselineQuery.createUnsupportedWindowError(window);
        };
    }

    /** The filter comes before the windows, since events that it drops must not extend a session. */
    private static String buildViewDdl(BaselineQuery query) {
        Metric metric = query.metric();
        String where = metric.where();
        return "CREATE VIEW `%s` AS SELECT *%s FROM `%s`%s"
                .formatted(
                        metric.name(),
                        query.aggregates().contains(BaselineAggregate.LATENCY)
                                ? ", INSTANT_MILLIS(written) - eventTime AS latencyMillis"
                                : "",
                        metric.from().getFirst(),
                        where == null ? "" : " WHERE " + where.replace("type", "`type`"));
    }

    /** An average with eventd's 16 significant digits; SQL's AVG has six decimals. It runs once per result. */
    public static final class Quotient extends ScalarFunction {
        private static final long serialVersionUID = 1;

        public String eval(@DataTypeHint("DECIMAL(38, 2)") BigDecimal sum, Long count) {
            return BaselineAggregate.formatQuotient(sum, count);
        }
    }

    /** Converts a timestamp to epoch milliseconds, which built-in SQL can do only through a string. */
    public static final class Millis extends ScalarFunction {
        private static final long serialVersionUID = 1;

        public long eval(@DataTypeHint(value = "TIMESTAMP(3)", bridgedTo = TimestampData.class) TimestampData time) {
            return time.getMillisecond();
        }
    }

    /** Converts a TIMESTAMP_LTZ to epoch milliseconds. */
    public static final class InstantMillis extends ScalarFunction {
        private static final long serialVersionUID = 1;

        public long eval(
                @DataTypeHint(value = "TIMESTAMP_LTZ(3)", bridgedTo = TimestampData.class) TimestampData time) {
            return time.getMillisecond();
        }
    }
}
