package io.eventd.engine;

import io.eventd.core.config.Pipeline;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.metric.RowLayouts;
import io.eventd.core.plan.PipelinePlan;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The input of a job. The sources, streams and metrics come from the current epoch of {@code definitions}, and the name and
 * the connection settings from {@code pipeline}.
 */
public final class JobSpec implements Serializable {
    private static final long serialVersionUID = 1;

    private final Pipeline pipeline;
    private final DefinitionHistory definitions;
    private final InputMode mode;

    // Each is built on first use. They are immutable, so the tasks of one JVM can share them.
    private transient @Nullable PipelinePlan plan;
    private transient @Nullable RowLayouts rowLayouts;
    private transient @Nullable SerializedJobSpec serializedForm;

    public JobSpec(Pipeline pipeline, DefinitionHistory definitions, InputMode mode) {
        this(pipeline, definitions, mode, null);
    }

    JobSpec(
            Pipeline pipeline,
            DefinitionHistory definitions,
            InputMode mode,
            @Nullable SerializedJobSpec serializedForm) {
        this.pipeline = pipeline;
        this.definitions = definitions;
        this.mode = mode;
        this.serializedForm = serializedForm;
    }

    public Pipeline pipeline() {
        return pipeline;
    }

    public DefinitionHistory definitions() {
        return definitions;
    }

    public InputMode mode() {
        return mode;
    }

    public DefinitionEpoch epoch() {
        return definitions.currentEpoch();
    }

    /** The plan's metrics are the epoch's metric versions, in the same order. */
    public synchronized PipelinePlan plan() {
        if (plan == null) {
            plan = PipelinePlan.of(epoch().withRegistriesOf(pipeline));
        }
        return plan;
    }

    public synchronized RowLayouts rowLayouts() {
        if (rowLayouts == null) {
            rowLayouts = RowLayouts.of(plan());
        }
        return rowLayouts;
    }

    /**
     * Converts Flink's checkpoint id, which restarts from 1 in a job without state, to the journal's, which never
     * decreases.
     */
    public long toCheckpointId(long flinkCheckpointId) {
        return definitions.checkpointBase() + flinkCheckpointId;
    }

    synchronized SerializedJobSpec getSerializedForm() {
        if (serializedForm == null) {
            serializedForm = new SerializedJobSpec(this);
        }
        return serializedForm;
    }

    private Object writeReplace() {
        return getSerializedForm();
    }
}
