package io.eventd.bench;

import io.eventd.bench.workload.InputDataset;
import io.eventd.bench.workload.Workload;
import picocli.CommandLine.Option;

/** The size of a workload's input. */
final class InputOptions {
    @Option(names = "--events", description = "How many events. The workload large-events takes a tenth.")
    private int events = 20_000_000;

    @Option(
            names = "--per-minute",
            description = "How many events fall in a minute of event time. The workload trailing always spans 48 hours,"
                    + " and Nexmark has 600,000.")
    private int eventsPerMinute = 1_000_000;

    @Option(
            names = {"--table-rows", "--cards"},
            description = "How many rows the table of lookup and of changelog has, and how many cards trailing has.")
    private int keyCount = Workload.USERS;

    InputDataset createDataset(Workload workload) {
        return workload.createDataset(events, eventsPerMinute, keyCount);
    }
}
