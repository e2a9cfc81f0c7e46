package io.eventd.engine.trailing;

import io.eventd.engine.metric.MetricContext;
import io.eventd.engine.output.Firing;
import io.eventd.engine.output.ResultWriter;
import io.eventd.engine.topn.LocalTopN;

/** Publishes the changes of one key group, either as one result for each group or as its share of a ranking. */
public abstract sealed class TrailingEmitter {
    public static TrailingEmitter forGroups(MetricContext context, ResultWriter writer) {
        return new GroupEmitter(new ChangedResultWriter(context, writer));
    }

    public static TrailingEmitter forRanking(LocalTopN ranking) {
        return new RankingEmitter(ranking);
    }

    /** Applies the changes in {@code groups} to {@code totals}, and emits the results as of {@code time}. */
    abstract void applyAndEmit(int keyGroup, long time, TrailingGroupTable groups, TotalsStore totals);

    private static final class GroupEmitter extends TrailingEmitter {
        private final ChangedResultWriter writer;

        GroupEmitter(ChangedResultWriter writer) {
            this.writer = writer;
        }

        @Override
        void applyAndEmit(int keyGroup, long time, TrailingGroupTable groups, TotalsStore totals) {
            writer.setTime(time);
            totals.applyChanges(
                    keyGroup,
                    groups,
                    (groupIndex, digest) -> writer.writeIfChanged(keyGroup, groups, groupIndex, digest));
        }
    }

    /** The second phase of the ranking adds the time, and omits the results that have not changed. */
    private static final class RankingEmitter extends TrailingEmitter {
        private static final long ONLY_WINDOW = 0;

        private final LocalTopN ranking;

        RankingEmitter(LocalTopN ranking) {
            this.ranking = ranking;
        }

        @Override
        void applyAndEmit(int keyGroup, long time, TrailingGroupTable groups, TotalsStore totals) {
            totals.applyChanges(keyGroup, groups, TotalsStore.UpdateListener.NONE);
            if (!ranking.updateRanking(keyGroup, ONLY_WINDOW, Firing.EARLY, groups)) {
                totals.loadAllGroups(keyGroup, groups);
                ranking.rebuildRanking(keyGroup, ONLY_WINDOW, Firing.EARLY, groups);
            }
        }
    }
}
