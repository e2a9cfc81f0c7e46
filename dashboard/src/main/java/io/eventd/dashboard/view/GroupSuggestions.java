package io.eventd.dashboard.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.topn.TopNBuffer;
import io.eventd.dashboard.query.DisplayedGroup;
import io.eventd.dashboard.query.KeyLayout;
import io.eventd.dashboard.query.QueryParameters;
import io.eventd.dashboard.query.WindowBounds;
import io.eventd.dashboard.topn.SortKeyReader;
import io.eventd.redis.client.ResultReader;
import io.eventd.redis.client.ResultScanner;
import io.eventd.redis.store.ResultNamespace;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The groups that match a search: the exact match first, then the prefixes, then the others.
 *
 * @param matchCount the number of matching groups in the windows that were searched
 */
public record GroupSuggestions(
        @JsonProperty("total") long matchCount,
        @JsonProperty("groups") List<DisplayedGroup> groups) {
    public static final List<String> PARAMETER_NAMES = List.of("search", "window", "limit");

    private static final int DEFAULT_LIMIT = 10;
    private static final int MAX_LIMIT = 100;

    /** Earlier windows are searched too, until there have been this many windows or groups. */
    private static final int MAX_WINDOWS = 120;

    private static final int MAX_GROUPS = 10_000;
    private static final int MAX_SESSION_STARTS = 5000;

    public static GroupSuggestions read(MetricStore store, QueryParameters parameters) {
        GroupSearch search = new GroupSearch(parameters.findText("search").orElse(""));
        int limit = parameters.getInt("limit", 1, MAX_LIMIT, DEFAULT_LIMIT);
        List<ResultNamespace> namespaces = listNamespaces(store, parameters);
        MatchCollector matches = store.repository()
                .redis()
                .scanResults(
                        store.metric().name(),
                        namespaces::stream,
                        () -> new MatchCollector(store, search, limit, namespaces.size() != 1));
        return new GroupSuggestions(
                matches.matchCount,
                matches.bestMatches.getTop(limit).stream()
                        .map(match -> DisplayedGroup.of(store.metric(), match.group()))
                        .toList());
    }

    private static List<ResultNamespace> listNamespaces(MetricStore store, QueryParameters parameters) {
        if (!store.getLayout().hasHistory()) {
            return List.of(store.getLayout().getSingleNamespace());
        }
        ResultReader redis = store.repository().redis();
        String metric = store.metric().name();
        if (store.getLayout() == KeyLayout.SESSIONS) {
            return redis.listNewestWindowStarts(metric, MAX_SESSION_STARTS).stream()
                    .map(ResultNamespace::ofWindow)
                    .toList();
        }
        long lastStart = parameters
                .findTime("window", store.zone())
                .or(() -> store.findDefaultWindow().map(WindowBounds::start))
                .orElse(Long.MAX_VALUE);
        List<ResultNamespace> namespaces = new ArrayList<>();
        long groupCount = 0;
        for (long start : redis.listNewestWindowStarts(metric, Long.MIN_VALUE, lastStart, MAX_WINDOWS)) {
            namespaces.add(ResultNamespace.ofWindow(start));
            groupCount += redis.countGroups(metric, namespaces.getLast());
            if (groupCount >= MAX_GROUPS) {
                break;
            }
        }
        return namespaces;
    }

    private record Match(int rank, String group) implements Comparable<Match> {
        @Override
        public int compareTo(Match other) {
            return rank != other.rank ? Integer.compare(rank, other.rank) : group.compareTo(other.group);
        }
    }

    private static final class MatchCollector implements ResultScanner.Visitor {
        /** A group that several namespaces have is counted once, unless more groups than this match. */
        private static final int MAX_DISTINCT_GROUPS = 100_000;

        private final boolean isRanking;
        private final GroupSearch search;
        private final boolean mayRepeatGroups;
        private final SortKeyReader rankingReader;
        private final TopNBuffer<Match> bestMatches;
        private final Set<String> matchedGroups = new HashSet<>();
        private long matchCount;

        MatchCollector(MetricStore store, GroupSearch search, int limit, boolean mayRepeatGroups) {
            this.search = search;
            this.mayRepeatGroups = mayRepeatGroups;
            isRanking = store.metric().top() != null;
            rankingReader = new SortKeyReader("", store.zone());
            bestMatches = new TopNBuffer<>(limit);
        }

        @Override
        public boolean visitGroup(ResultNamespace namespace, byte[] group) {
            if (!isRanking) {
                addIfMatching(new String(group, UTF_8));
            }
            return isRanking;
        }

        @Override
        public void visitValue(ResultNamespace namespace, byte[] group, byte[] value) {
            rankingReader.forEachRankingEntry(namespace, value, (entryGroup, _) -> addIfMatching(entryGroup));
        }

        private void addIfMatching(String group) {
            if (search.test(group) && !matchedGroups.contains(group)) {
                if (mayRepeatGroups && matchedGroups.size() < MAX_DISTINCT_GROUPS) {
                    matchedGroups.add(group);
                }
                matchCount++;
                bestMatches.offer(new Match(search.rankMatch(group), group));
            }
        }
    }
}
