package io.eventd.bench.comparison;

import io.eventd.bench.baseline.DataStreamBaseline;
import io.eventd.bench.baseline.DecodeOnlyBaseline;
import io.eventd.bench.baseline.FlinkSqlBaseline;
import io.eventd.bench.baseline.KafkaStreamsBaseline;
import io.eventd.bench.baseline.SqlScriptBaseline;
import io.eventd.bench.baseline.TrailingSqlBaseline;
import io.eventd.bench.baseline.TrailingSqlBaseline.Query;
import io.eventd.bench.environment.JvmLauncher;
import io.eventd.bench.environment.TemporaryPipeline;
import io.eventd.bench.workload.Workload;
import io.eventd.embedded.ChildProcess;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;

/** The systems that the comparison benchmark measures. */
public enum SystemUnderTest {
    EVENTD("eventd"),
    SQL_HEAP("Flink SQL, heap"),
    SQL_ROCKSDB("Flink SQL, RocksDB"),
    SQL_OVER("Flink SQL, OVER RANGE, heap"),
    SQL_SLIDING("Flink SQL, sliding windows, heap"),
    DATASTREAM_HEAP("DataStream, heap"),
    DATASTREAM_ROCKSDB("DataStream, RocksDB"),
    STREAMS("Kafka Streams"),
    DECODE("consume and decode only");

    private final String title;

    SystemUnderTest(String title) {
        this.title = title;
    }

    String title() {
        return title;
    }

    boolean isBaseline() {
        return this != EVENTD && this != DECODE;
    }

    boolean isFlinkSql() {
        return EnumSet.of(SQL_HEAP, SQL_ROCKSDB, SQL_OVER, SQL_SLIDING).contains(this);
    }

    /** Returns the system whose run of the default workload trains the AOT cache of this one. */
    SystemUnderTest getTrainedSystem() {
        return this == SQL_OVER || this == SQL_SLIDING ? SQL_HEAP : this;
    }

    boolean supports(Workload workload) {
        return switch (this) {
            case EVENTD -> true;
            case SQL_HEAP, SQL_ROCKSDB, DECODE -> workload != Workload.TRAILING;
            case SQL_OVER, SQL_SLIDING -> workload == Workload.TRAILING;
            case DATASTREAM_HEAP, DATASTREAM_ROCKSDB, STREAMS -> workload.hasHandwrittenBaselines();
        };
    }

    boolean hasCheckpoints() {
        return this != STREAMS && this != DECODE;
    }

    ChildProcess start(JvmLauncher launcher, TemporaryPipeline temporaryPipeline, Workload workload) {
        Class<?> sqlClass = workload.hasQueryFiles() ? SqlScriptBaseline.class : FlinkSqlBaseline.class;
        return switch (this) {
            case EVENTD ->
                workload == Workload.TRAILING
                        ? startBoundedAggregator(launcher, temporaryPipeline, workload.toString())
                        : launcher.startAggregator(workload.toString(), temporaryPipeline);
            case SQL_HEAP -> start(launcher, temporaryPipeline, sqlClass, "hashmap");
            case SQL_ROCKSDB -> start(launcher, temporaryPipeline, sqlClass, "rocksdb");
            case SQL_OVER -> start(launcher, temporaryPipeline, TrailingSqlBaseline.class, Query.OVER_RANGE.name());
            case SQL_SLIDING ->
                start(launcher, temporaryPipeline, TrailingSqlBaseline.class, Query.SLIDING_WINDOWS.name());
            case DATASTREAM_HEAP -> start(launcher, temporaryPipeline, DataStreamBaseline.class, "hashmap");
            case DATASTREAM_ROCKSDB -> start(launcher, temporaryPipeline, DataStreamBaseline.class, "rocksdb");
            case STREAMS -> start(launcher, temporaryPipeline, KafkaStreamsBaseline.class, "");
            case DECODE -> start(launcher, temporaryPipeline, DecodeOnlyBaseline.class, "");
        };
    }

    private static ChildProcess startBoundedAggregator(
            JvmLauncher launcher, TemporaryPipeline temporaryPipeline, String label) {
        List<String> command = launcher.buildJavaCommand(
                BoundedAggregator.class,
                false,
                launcher.createRecordingFlags(label),
                List.of(
                        temporaryPipeline.file().toString(),
                        temporaryPipeline.dataDirectory().toString()));
        return ChildProcess.start(command, temporaryPipeline.directory().resolve(label + ".log"));
    }

    private ChildProcess start(
            JvmLauncher launcher, TemporaryPipeline temporaryPipeline, Class<?> mainClass, String argument) {
        String directory = temporaryPipeline.directory().toString();
        List<String> flags =
                new ArrayList<>(launcher.createAotCacheFlags(getTrainedSystem().toString()));
        flags.add("-Djava.io.tmpdir=" + directory);
        List<String> command =
                launcher.buildJavaCommand(mainClass, this == STREAMS, flags, List.of(directory, argument));
        return ChildProcess.start(command, temporaryPipeline.directory().resolve("baseline.log"));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
