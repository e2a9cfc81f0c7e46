package io.eventd.bench.baseline;

import io.eventd.bench.workload.QueryFiles;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Runs the Flink SQL script of a workload. Its statements end with a semicolon at the end of a line, and its last one
 * starts the job. {@code ${SOURCE}}, {@code ${APPEND_SINK}} and {@code ${UPSERT_SINK}} stand for connector options.
 */
public final class SqlScriptBaseline {
    private static final Pattern STATEMENT_END = Pattern.compile(";\n");

    /** Only Flink's SQL client executes SET. */
    private static final Pattern SET_STATEMENT = Pattern.compile("^SET '(.+)' = '(.+)'$", Pattern.MULTILINE);

    private SqlScriptBaseline() {}

    /** The arguments are the job's directory and the state backend. */
    public static void main(String[] arguments) throws Exception {
        Path directory = Path.of(arguments[0]);
        BaselineJobSpec job = BaselineJobSpec.read(directory);
        TableEnvironment tables = FlinkSqlBaseline.createTunedEnvironment(job, directory, arguments[1]);
        for (String statement :
                STATEMENT_END.splitAsStream(expandPlaceholders(job)).toList()) {
            Matcher setting = SET_STATEMENT.matcher(statement);
            if (setting.find()) {
                tables.getConfig().set(setting.group(1), setting.group(2));
            } else {
                tables.executeSql(statement).await();
            }
        }
    }

    private static String expandPlaceholders(BaselineJobSpec job) {
        Map<String, String> source = Map.of("format", "json", "scan.startup.mode", "earliest-offset");
        Map<String, String> upsertSink =
                Map.of("connector", "upsert-kafka", "key.format", "json", "value.format", "json");
        return QueryFiles.readSqlScript(job.workload())
                .replace("${SOURCE}", SqlTables.formatKafkaOptions(job.consumer(), source))
                .replace("${APPEND_SINK}", SqlTables.formatSinkOptions(job, Map.of("format", "json")))
                .replace("${UPSERT_SINK}", SqlTables.formatSinkOptions(job, upsertSink));
    }
}
