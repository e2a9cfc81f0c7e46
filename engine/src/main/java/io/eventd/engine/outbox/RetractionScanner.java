package io.eventd.engine.outbox;

import io.eventd.core.journal.RetractionRule;
import io.eventd.core.result.MetricRecord;
import io.eventd.engine.output.Firing;
import io.eventd.engine.output.OutputCollector;
import io.eventd.engine.stage.StageContext;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Applies the retraction rules of a new definition epoch. It scans the published results, because the state that
 * produced them may have been dropped or rolled back.
 */
final class RetractionScanner implements CommittedOutput.ResultVisitor {

    private static final int MAX_BUFFERED_ENTRIES = 50_000;

    private final Map<String, List<RetractionRule>> rulesByMetric;
    private final StageContext context;
    private final LeftoverResultStore store;
    private int bufferedEntryCount;

    RetractionScanner(StageContext context, List<RetractionRule> rules) {
        this.context = context;
        rulesByMetric = rules.stream().collect(Collectors.groupingBy(RetractionRule::metric));
        store = new LeftoverResultStore(context, "rules");
    }

    @Override
    public void visit(MetricRecord record, long checkpointId, long timestamp) {
        List<RetractionRule> rules = rulesByMetric.get(record.metric());
        if (rules == null) {
            return;
        }
        byte[] resultKey = ResultKey.encodeKey(record);
        int keyGroup = ResultKey.computeKeyGroup(resultKey);
        if (!context.keyGroups().contains(keyGroup)) {
            return;
        }
        byte[] entry = rules.stream()
                .filter(rule -> record.payload() != null && matchesRule(rule, record, checkpointId, timestamp))
                .findFirst()
                .map(rule -> RetractionWriter.encodeEntry(record, rule.generation()))
                .orElse(LeftoverResultStore.KEPT);
        store.addEntry(keyGroup, resultKey, entry);
        if (++bufferedEntryCount == MAX_BUFFERED_ENTRIES) {
            store.flush();
            bufferedEntryCount = 0;
        }
    }

    private static boolean matchesRule(RetractionRule rule, MetricRecord record, long checkpointId, long timestamp) {
        Long windowStart = record.windowStart();
        return (windowStart == null || timestamp >= rule.minTimestamp())
                && switch (rule.scope()) {
                    case OPEN -> !record.closed();
                    case STARTING_AFTER -> windowStart == null || windowStart > rule.bound() || !record.closed();
                    case PUBLISHED_AFTER -> checkpointId > rule.bound();
                };
    }

    /** Retracts each result whose latest version matches a rule. */
    void emitRetractions(OutputCollector output) {
        store.flush();
        store.drainLeftovers(Long.MAX_VALUE, new RetractionWriter(context.job().epoch(), Firing.ON_TIME, output));
        output.flush();
    }
}
