package io.eventd.chaos.fault;

import static java.net.HttpURLConnection.HTTP_OK;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;

import io.eventd.chaos.cluster.ChaosCluster;
import io.eventd.chaos.cluster.FileSizeLimit;
import io.eventd.chaos.cluster.FlinkRestClient;
import io.eventd.chaos.cluster.HealthClient;
import io.eventd.chaos.cluster.ServiceProcess;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Simulates a full disk under the checkpoints with a file size limit, so it uses no disk space. */
final class FullDiskFault {
    /** Less than any checkpoint's metadata, so a write may succeed in part, but no checkpoint completes. */
    private static final int MAX_LIMIT_BYTES = 512;

    private FullDiskFault() {}

    /**
     * With probability 1/2 only the JobManager is limited, so that a checkpoint fails at its last write, the metadata.
     * Otherwise the TaskManagers' state files fail first.
     */
    static String inject(FaultContext context) {
        context.awaitRunningJob();
        awaitHealth(context, HTTP_OK);
        ChaosCluster cluster = context.getCluster();
        FlinkRestClient flink = cluster.getFlink();
        List<ServiceProcess> targets = new ArrayList<>(List.of(cluster.getJobManager()));
        if (context.getRandom().nextBoolean()) {
            targets.addAll(cluster.getTaskManagers());
        }
        int limitBytes = context.getRandom().nextInt(MAX_LIMIT_BYTES);
        int failedCountBefore = flink.getCheckpointStats().failedCount();
        List<FileSizeLimit> limits = new ArrayList<>();
        String evidence;
        try {
            targets.forEach(target -> limits.add(new FileSizeLimit(target.getProcess(), limitBytes)));
            context.markInjected();
            context.waitUntil(
                    "a checkpoint to fail", () -> flink.getCheckpointStats().failedCount() > failedCountBefore);
            String reason = awaitHealth(context, HTTP_UNAVAILABLE).body();
            evidence = "Writes beyond " + limitBytes + " bytes of a file failed in "
                    + targets.stream().map(ServiceProcess::toString).collect(Collectors.joining(", "))
                    + ". Failed checkpoints: " + (flink.getCheckpointStats().failedCount() - failedCountBefore)
                    + ". After " + context.formatTimeSinceInjection() + " /healthz returned 503: \"" + reason + "\"";
        } finally {
            limits.forEach(FileSizeLimit::close);
        }
        context.awaitRecovery();
        awaitHealth(context, HTTP_OK);
        return evidence + " It returned 200 once the limit was removed.";
    }

    private static HealthClient.Response awaitHealth(FaultContext context, int statusCode) {
        HealthClient client = context.getCluster().getJobManagerHealth();
        return context.waitFor(
                "the JobManager's /healthz to return " + statusCode,
                () -> Optional.of(client.fetchHealth()).filter(response -> response.statusCode() == statusCode));
    }
}
