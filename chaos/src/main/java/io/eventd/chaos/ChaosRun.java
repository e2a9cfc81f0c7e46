package io.eventd.chaos;

import io.eventd.audit.Auditor;
import io.eventd.audit.report.AuditReport;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.chaos.cluster.ChaosCluster;
import io.eventd.chaos.fault.Fault;
import io.eventd.chaos.fault.FaultContext;
import io.eventd.chaos.invariant.RecoveryTimer;
import io.eventd.chaos.invariant.RedisInvariantChecker;
import io.eventd.chaos.invariant.WebhookCheck;
import io.eventd.chaos.report.ChaosResult;
import io.eventd.chaos.report.InjectedFault;
import io.eventd.chaos.workload.LoadGenerator;
import io.eventd.chaos.workload.Workload;
import io.eventd.core.EventdException;
import io.eventd.core.FatalException;
import io.eventd.core.Polling;
import io.eventd.core.config.TargetConfig;
import io.eventd.core.journal.CheckpointProgress.PartitionPosition;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.apache.kafka.common.KafkaException;

/** Starts the services, injects faults one at a time under load, waits for recovery, and audits the output. */
public final class ChaosRun {
    private static final Duration NEW_VALUE_TIMEOUT = Duration.ofSeconds(30);
    private static final long POLL_INTERVAL_MILLIS = 250;

    private final ChaosPlan plan;
    private final ChaosCluster cluster;
    private final LoadGenerator load;
    private final RedisInvariantChecker invariantChecker;
    private final Consumer<String> progressListener;
    private final SplittableRandom random;
    private final List<InjectedFault> injectedFaults = new ArrayList<>();
    private final List<String> failures = new ArrayList<>();

    /** The last restore count that Flink reported for each job. */
    private final Map<String, Integer> restoreCountsByJobId = new HashMap<>();

    private int transactionalIdCount;
    private long verifiedOutlierCount;

    private ChaosRun(
            ChaosPlan plan,
            ChaosCluster cluster,
            LoadGenerator load,
            RedisInvariantChecker invariantChecker,
            Consumer<String> progressListener) {
        this.plan = plan;
        this.cluster = cluster;
        this.load = load;
        this.invariantChecker = invariantChecker;
        this.progressListener = progressListener;
        random = new SplittableRandom(plan.seed());
    }

    /** Runs {@code plan} on a new cluster, and reports each fault to {@code progressListener} after recovery. */
    public static ChaosResult run(ChaosPlan plan, ChaosCluster cluster, Consumer<String> progressListener) {
        try (LoadGenerator load = new LoadGenerator(cluster.getPipeline(), plan.workload(), plan.eventsPerSecond());
                RedisInvariantChecker invariantChecker = new RedisInvariantChecker(
                        cluster.getPipeline(), cluster.getRedis().getServer().getPort(), load::getSentCount)) {
            return new ChaosRun(plan, cluster, load, invariantChecker, progressListener).run();
        }
    }

    private ChaosResult run() {
        load.sendAndFlush(plan.workload().generateSnapshot());
        cluster.startServices();
        createFaultContext().awaitRunningJob();
        load.start();
        long startedAt = System.currentTimeMillis();
        boolean healthy =
                runStep("Before the first fault", () -> createFaultContext().awaitRecovery());
        long endAt = plan.duration().map(time -> startedAt + time.toMillis()).orElse(Long.MAX_VALUE);
        while (healthy && plan.faults().hasNext() && System.currentTimeMillis() < endAt) {
            Fault.Named fault = plan.faults().next();
            healthy = runStep(fault.name(), () -> injectFault(fault));
        }
        if (healthy) {
            runStep("After the last fault", () -> drainLoad(plan.duration().isPresent() ? endAt : 0));
        }
        load.stop();
        List<AuditReport> auditReports = new ArrayList<>();
        var samples = invariantChecker.getSamples().stream()
                .filter(sample -> sample.atMillis() >= startedAt)
                .toList();
        if (healthy) {
            for (TargetConfig target : cluster.getPipeline().targets()) {
                runStep(
                        "The webhook",
                        () -> WebhookCheck.verifyDeliveries(
                                cluster.getPipeline(),
                                target,
                                cluster.getWebhook(),
                                invariantChecker.getHistoryEnds()));
            }
        }
        runStep("The audit", () -> auditReports.add(runAudit()));
        return new ChaosResult(
                cluster.getPipeline().name(),
                plan.seed(),
                load.getSentCount(),
                verifiedOutlierCount,
                List.copyOf(injectedFaults),
                List.copyOf(failures),
                samples,
                invariantChecker.getWriteCount(),
                invariantChecker.getViolationCount(),
                invariantChecker.getViolations(),
                getFailoverCount(),
                transactionalIdCount,
                auditReports.stream().findFirst());
    }

    private void injectFault(Fault.Named fault) {
        FaultContext context = createFaultContext();
        int failoversBefore = refreshFailoverCount(context);
        String evidence = fault.fault().inject(context);
        if (context.getCaughtUpAt().isEmpty()) {
            context.awaitRecovery();
        }
        RecoveryTimer recoveryTimer = context.getRecoveryTimer().orElseThrow();
        // The invariant checker, which sets the timer, can be a whole rebuild behind Redis.
        Polling.waitUntil(
                NEW_VALUE_TIMEOUT, () -> recoveryTimer.getDelayMillis().isPresent());
        InjectedFault injectedFault = new InjectedFault(
                fault.name(),
                recoveryTimer.getStartMillis(),
                evidence,
                recoveryTimer.getDelayMillis(),
                context.getCaughtUpAt().orElseThrow() - recoveryTimer.getStartMillis(),
                refreshFailoverCount(context) - failoversBefore);
        injectedFaults.add(injectedFault);
        progressListener.accept(injectedFaults.size() + ". " + injectedFault);
    }

    private void drainLoad(long endAt) {
        FaultContext context = createFaultContext();
        while (System.currentTimeMillis() < endAt) {
            context.sleep(POLL_INTERVAL_MILLIS);
        }
        load.stop();
        context.waitUntil("the load to end", load::isFinished);
        context.awaitRecovery();
        refreshFailoverCount(context);
        plan.workload().getOutliers().ifPresent(this::checkOutliers);
    }

    /**
     * An outlier can make an event late only through its partition's stream time. That never decreases, so the last
     * checkpoint shows whether it followed an outlier at any point of the run.
     */
    private void checkOutliers(Workload.Outliers outliers) {

        for (PartitionPosition position : invariantChecker
                .getCommittedOutput()
                .lastCheckpoint()
                .orElseThrow()
                .partitions()) {
            if (outliers.topics().contains(position.topic()) && position.streamTime() > outliers.maxStreamTime()) {
                throw new FatalException("An outlier advanced the stream time of " + position.topic() + "-"
                        + position.partition() + " to " + Instant.ofEpochMilli(position.streamTime())
                        + ". The other events end at " + Instant.ofEpochMilli(outliers.maxStreamTime()) + ".");
            }
        }
        verifiedOutlierCount = outliers.count();
    }

    private AuditReport runAudit() {
        transactionalIdCount = cluster.getKafka()
                .listTransactions(cluster.getPipeline().name())
                .size();
        AuditReport report = Auditor.audit(cluster.getPipeline(), AuditOptions.defaults());
        if (failures.isEmpty() && report.recordsRead() != load.getSentCount()) {
            failures.add(
                    load.getSentCount() + " records were sent, but the results cover " + report.recordsRead() + ".");
        }
        return report;
    }

    private int refreshFailoverCount(FaultContext context) {
        restoreCountsByJobId.put(
                context.waitFor(
                        "the JobManager", () -> Optional.of(cluster.getFlink().findActiveJobId())),
                context.waitFor(
                        "the JobManager",
                        () -> Optional.of(
                                cluster.getFlink().getCheckpointStats().restoreCount())));
        return getFailoverCount();
    }

    private int getFailoverCount() {
        return restoreCountsByJobId.values().stream()
                .mapToInt(Integer::intValue)
                .sum();
    }

    /** Each fault gets its own random generator, so that its timing cannot affect the next fault's choices. */
    private FaultContext createFaultContext() {
        return new FaultContext(cluster, load, invariantChecker, random.split());
    }

    private boolean runStep(String stepName, Runnable step) {
        try {
            step.run();
            return true;
        } catch (EventdException | KafkaException | UncheckedIOException e) {
            failures.add(stepName + ": " + e.getMessage());
            return false;
        }
    }
}
