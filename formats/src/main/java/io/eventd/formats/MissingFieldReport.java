package io.eventd.formats;

import io.eventd.core.config.Pipeline;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.FieldPath;
import io.eventd.core.journal.DefinitionEpoch;
import io.eventd.core.journal.DefinitionHistory;
import io.eventd.core.journal.MetricVersion;
import io.eventd.core.metric.CompiledSource;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.core.plan.SourceNode;
import io.eventd.formats.MissingFieldDetector.MissingField;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Collects the missing fields of all sources. A member of a union may lack a field that another member has, so such a
 * field does not indicate an incorrect field name.
 */
public final class MissingFieldReport {
    private final PipelinePlan plan;
    private final PipelinePlan planWithoutUnions;
    private final Map<String, List<MissingField>> fieldsBySourceName = new LinkedHashMap<>();

    public MissingFieldReport(Pipeline pipeline) {
        DefinitionEpoch epoch = DefinitionHistory.createInitial(pipeline).currentEpoch();
        List<MetricVersion> singleSourceVersions = epoch.metricVersions().stream()
                .filter(version -> version.input().sources().size() == 1)
                .toList();
        plan = PipelinePlan.of(epoch);
        planWithoutUnions = PipelinePlan.of(epoch, singleSourceVersions);
    }

    public void addFields(SourceConfig source, List<MissingField> fields) {
        fieldsBySourceName
                .computeIfAbsent(source.name(), name -> new ArrayList<>())
                .addAll(fields);
    }

    /** Returns the distinct fields, except those that only unions read and that another member is not known to lack. */
    public List<MissingField> listUnexpectedFields() {
        return plan.sources().stream()
                .flatMap(source -> getFields(source).stream().filter(field -> !isOptional(source, field.field())))
                .distinct()
                .toList();
    }

    private boolean isOptional(SourceNode source, String field) {
        return !readsField(planWithoutUnions, source, field)
                && plan.metrics().stream()
                        .filter(metric -> metric.input().readsFrom(source))
                        .flatMap(metric -> metric.input().sources().stream())
                        .anyMatch(member -> !lacksField(member, field) && readsField(plan, member, field));
    }

    private boolean lacksField(SourceNode source, String field) {
        return getFields(source).stream().map(MissingField::field).anyMatch(field::equals);
    }

    private List<MissingField> getFields(SourceNode source) {
        return fieldsBySourceName.getOrDefault(source.name(), List.of());
    }

    private static boolean readsField(PipelinePlan plan, SourceNode source, String field) {
        return CompiledSource.of(plan, source).listReferencedPaths().stream()
                .map(FieldPath::toString)
                .anyMatch(field::equals);
    }
}
