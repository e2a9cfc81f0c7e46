package io.eventd.chaos.fault;

import io.eventd.chaos.cluster.FileSizeLimit;
import io.eventd.chaos.fault.Fault.Named;
import java.util.List;
import java.util.stream.Stream;

/** The registry of faults. */
public final class Faults {
    private static final String REGISTRY_OUTAGE = "registry-outage";
    private static final String REPAIR_PREFIX = "repair-";
    private static final String FULL_DISK = "full-disk";
    private static final List<Named> ALL = Stream.of(
                    new Named("kill-taskmanager-mid-window", TaskManagerFaults::killMidWindow),
                    new Named("kill-taskmanager-mid-checkpoint", TaskManagerFaults::killMidCheckpoint),
                    new Named("kill-taskmanager-before-commit", TaskManagerFaults::killBeforeCommit),
                    new Named("kill-jobmanager", JobManagerFaults::kill),
                    new Named("kill-projector", ProjectorFaults::kill),
                    new Named("kill-broker", KafkaFaults::kill),
                    new Named("kill-redis", RedisFaults::kill),
                    new Named("freeze-taskmanager", TaskManagerFaults::freeze),
                    new Named("freeze-jobmanager", JobManagerFaults::freeze),
                    new Named("freeze-projector", ProjectorFaults::freeze),
                    new Named("freeze-broker", KafkaFaults::freeze),
                    new Named("freeze-redis", RedisFaults::freeze),
                    new Named("late-commit", TransactionFaults::delayCommit),
                    new Named("late-write", TransactionFaults::delayWrite),
                    new Named("outage", TransactionFaults::causeOutage),
                    new Named("restore-outage", KafkaFaults::killMidRestore),
                    new Named("flush-redis", RedisFaults::flush),
                    new Named("old-snapshot", RedisFaults::restoreOldSnapshot),
                    new Named("replay", RedisFaults::replay),
                    new Named(
                            "cut-kafka",
                            context -> NetworkPartitionFault.inject(
                                    context, context.getCluster().getKafka().getProxy())),
                    new Named(
                            "cut-redis",
                            context -> NetworkPartitionFault.inject(
                                    context, context.getCluster().getRedis().getProxy())),
                    new Named(REGISTRY_OUTAGE, RegistryOutageFault::inject),
                    new Named("add-partitions", KafkaFaults::addPartitions),
                    new Named("truncate-log", LogTruncationFault::inject),
                    new Named(FULL_DISK, FullDiskFault::inject),
                    new Named("upgrade", UpgradeFaults::upgrade),
                    new Named("kill-upgrade", UpgradeFaults::kill),
                    new Named("rescale", UpgradeFaults::rescale),
                    new Named(
                            "backfill-kill-taskmanager",
                            context -> BackfillFaults.killTaskManagerWhileReading(
                                    context, BackfillFaults.prepareBackfill(context))),
                    new Named("backfill-kill-before-commit", BackfillFaults::killTaskManagerWhilePublishing),
                    new Named(
                            "backfill-kill-command",
                            context -> BackfillFaults.killCommand(context, BackfillFaults.prepareBackfill(context))),
                    new Named(
                            REPAIR_PREFIX + "kill-taskmanager",
                            context -> BackfillFaults.killTaskManagerWhileReading(
                                    context, BackfillFaults.prepareReplay(context))),
                    new Named(
                            REPAIR_PREFIX + "kill-command",
                            context -> BackfillFaults.killCommand(context, BackfillFaults.prepareReplay(context))))
            .filter(fault -> !fault.name().equals(FULL_DISK) || FileSizeLimit.isSupported())
            .toList();

    private Faults() {}

    /** Returns true for the faults that rely on its changing schema ids, or on its invalid events. */
    public static boolean needsBuiltInWorkload(Named fault) {
        return fault.name().equals(REGISTRY_OUTAGE) || fault.name().startsWith(REPAIR_PREFIX);
    }

    public static List<String> listNames() {
        return ALL.stream().map(Named::name).toList();
    }

    /**
     * Returns the faults for {@code selector}, which is {@code all}, a name, or the leading words of names, such as
     * {@code kill-taskmanager}.
     */
    public static List<Named> findMatching(String selector) {
        return ALL.stream()
                .filter(fault -> selector.equals("all") || (fault.name() + "-").startsWith(selector + "-"))
                .toList();
    }
}
