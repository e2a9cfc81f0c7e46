package io.eventd.audit.model;

import io.eventd.audit.aggregate.JsonPayloads;
import io.eventd.audit.aggregate.ReferenceSortKeys;
import io.eventd.audit.report.CheckResult;
import io.eventd.audit.report.CheckResult.Match;
import io.eventd.audit.report.Discrepancy.Kind;
import io.eventd.audit.report.UnverifiableReason;
import io.eventd.core.config.Metric;
import io.eventd.core.config.NamedExpression;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueComparator;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The candidate groups of one top-N result. A published list matches if it is sorted, each entry has its group's
 * values, and it omits no group that must precede its last entry.
 */
final class ExpectedTopN implements ExpectedResult.Payload {
    private static final String TOP_FIELD = "top";
    private static final String GROUP_FIELD = "dimensionValue";

    /** The number of groups kept beyond the first n, which a sketch error could move into the list. */
    private static final int MAX_EXTRA_CANDIDATES = 1000;

    private static final CheckResult WITHIN_SKETCH_ERROR =
            new CheckResult.Unverifiable(UnverifiableReason.SKETCH_ERROR);

    private final Metric.Top top;
    private final ReferenceSortKeys sortKeys;
    private final int sortValueIndex;
    private final NavigableMap<SortKey, GroupValues> candidates = new TreeMap<>();
    private boolean exact = true;
    private boolean bounded = true;
    private boolean truncated;

    /** Orders by value with null last, then by the group's UTF-8 bytes. */
    private record SortKey(Value value, String group, boolean ascending) implements Comparable<SortKey> {
        @Override
        public int compareTo(SortKey other) {
            int order = value.isNull() != other.value.isNull()
                    ? Boolean.compare(value.isNull(), other.value.isNull())
                    : ValueComparator.compare(value, other.value) * (ascending ? 1 : -1);
            return order != 0
                    ? order
                    : Arrays.compareUnsigned(
                            group.getBytes(StandardCharsets.UTF_8), other.group.getBytes(StandardCharsets.UTF_8));
        }
    }

    ExpectedTopN(Metric metric, Metric.Top top, ReferenceSortKeys sortKeys) {
        this.top = top;
        this.sortKeys = sortKeys;
        this.sortValueIndex =
                metric.values().stream().map(NamedExpression::name).toList().indexOf(top.by());
    }

    void add(GroupValues group) {
        if (!group.passesHaving() && group.havingIsCertain()) {
            return;
        }
        GroupValues.Range value = group.values().get(sortValueIndex);
        exact &= value.isExact() && group.havingIsCertain();
        bounded &= value.isBounded();
        candidates.put(createSortKey(top.ascending() ? value.min() : value.max(), group.group()), group);
        if (candidates.size() > top.n() + MAX_EXTRA_CANDIDATES) {
            candidates.pollLastEntry();
            truncated = true;
        }
    }

    @Override
    public CheckResult verifyAbsent() {
        return new CheckResult.Mismatch(Kind.MISSING, "expected " + this);
    }

    @Override
    public CheckResult verifyPayload(JsonNode payload) {
        JsonNode list = payload.path(TOP_FIELD);
        if (payload.size() != 1 || !list.isArray() || list.size() > top.n()) {
            return createMismatch(payload);
        }
        Map<String, GroupValues> unlisted = new HashMap<>();
        candidates.values().forEach(group -> unlisted.put(group.group(), group));
        CheckResult checkResult = Match.VERIFIED;
        SortKey last = null;
        for (JsonNode entry : list) {
            if (!(entry instanceof ObjectNode object)
                    || !entry.path(GROUP_FIELD).isString()) {
                return createMismatch(payload);
            }
            SortKey sortKey = createSortKey(
                    JsonPayloads.toValue(entry.path(top.by())),
                    entry.path(GROUP_FIELD).stringValue());
            GroupValues group = unlisted.remove(sortKey.group());
            if ((last != null && last.compareTo(sortKey) >= 0) || (group == null && (exact || !truncated))) {
                return createMismatch(payload);
            }
            checkResult = checkResult.combine(
                    group == null
                            ? WITHIN_SKETCH_ERROR
                            : group.verifyPayload(object.deepCopy().without(GROUP_FIELD)));
            last = sortKey;
        }
        for (GroupValues group : unlisted.values()) {
            GroupValues.Range value = group.values().get(sortValueIndex);
            SortKey lowestPossible = createSortKey(top.ascending() ? value.max() : value.min(), group.group());
            if (group.passesHaving() && (last == null || list.size() < top.n() || lowestPossible.compareTo(last) < 0)) {
                checkResult = checkResult.combine(
                        bounded && group.havingIsCertain() ? createMismatch(payload) : WITHIN_SKETCH_ERROR);
            }
        }
        return checkResult instanceof CheckResult.Mismatch ? createMismatch(payload) : checkResult;
    }

    private SortKey createSortKey(Value value, String group) {
        return new SortKey(sortKeys.computeKey(value), group, top.ascending());
    }

    private CheckResult createMismatch(JsonNode payload) {
        return CheckResult.ofWrongValue(this, JsonPayloads.format(payload));
    }

    @Override
    public String toString() {
        ObjectNode payload = JsonPayloads.NODES.objectNode();
        ArrayNode list = payload.putArray(TOP_FIELD);
        candidates.values().stream()
                .filter(GroupValues::passesHaving)
                .limit(top.n())
                .forEach(group -> group.addTo(list.addObject().put(GROUP_FIELD, group.group())));
        return JsonPayloads.format(payload);
    }
}
