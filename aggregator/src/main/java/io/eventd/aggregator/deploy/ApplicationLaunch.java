package io.eventd.aggregator.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.aggregator.restore.SnapshotHandle;
import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.aggregator.storage.StoragePath;
import io.eventd.core.VersionedJson;
import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.stored.JournalCodec;
import io.eventd.engine.InputMode;
import io.eventd.engine.JobSpec;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * The contents of {@code jobs/application.json}: the plan that an application cluster's {@code main} has submitted.
 *
 * @param definitions in the journal's encoding
 * @param savepoint the location of the snapshot that the job first restored
 * @param precedingCheckpoint any snapshot with a greater number belongs to this job
 */
record ApplicationLaunch(
        @JsonProperty("format") int format,
        @JsonProperty("arguments") String argumentsDigest,
        @JsonProperty("definitions") String definitions,
        @JsonProperty("savepoint") @Nullable String savepoint,
        @JsonProperty("after") long precedingCheckpoint) {
    private static final int FORMAT = 1;

    static ApplicationLaunch of(String argumentsDigest, JobPlan plan, JobRevision revision) {
        return new ApplicationLaunch(
                FORMAT,
                argumentsDigest,
                new String(JournalCodec.encode(plan.spec().definitions()), UTF_8),
                plan.snapshot() == null ? null : plan.snapshot().location(),
                revision.precedingCheckpoint());
    }

    static Optional<ApplicationLaunch> find(StateDirectory stateDirectory) {
        return Optional.of(resolveFile(stateDirectory))
                .filter(StoragePath::exists)
                .map(file -> VersionedJson.read(
                        JsonMapper.shared().readTree(file.readBytes()),
                        FORMAT,
                        file.toString(),
                        ApplicationLaunch.class));
    }

    ApplicationLaunch save(StateDirectory stateDirectory) {
        resolveFile(stateDirectory).writeBytes(JsonMapper.shared().writeValueAsBytes(this));
        return this;
    }

    private static StoragePath resolveFile(StateDirectory stateDirectory) {
        return stateDirectory.jobsDirectory().resolve("application.json");
    }

    /** Flink ignores this plan if it recovers the job. It runs it if, for example, ZooKeeper has lost its data. */
    JobPlan toResumePlan(Pipeline pipeline, StateDirectory stateDirectory) {
        SnapshotHandle snapshot = stateDirectory
                .findLatestSnapshot()
                .filter(latest -> latest.number() > precedingCheckpoint)
                .orElse(savepoint == null ? null : new SnapshotHandle(savepoint, precedingCheckpoint, false));
        var history = (DefinitionHistory) JournalCodec.decode(definitions.getBytes(UTF_8));
        return new JobPlan(new JobSpec(pipeline, history, InputMode.STREAM), snapshot, List.of());
    }
}
