package io.eventd.cli.batch;

import io.eventd.cli.load.LoadedFiles;
import io.eventd.core.journal.EventCounters;
import io.eventd.core.result.DeadLetter;
import io.eventd.core.result.MetricRecord;
import java.util.function.Consumer;

/** The final output of a job on files. */
interface RunOutput {
    LoadedFiles getLoadedFiles();

    EventCounters getCounters();

    /** Visits the results ordered by window, and then by the UTF-8 bytes of the group. */
    void forEachResult(String metricName, Consumer<MetricRecord> action);

    void forEachDeadLetter(Consumer<DeadLetter> action);
}
