package io.eventd.aggregator.deploy;

import java.util.Collection;
import org.apache.flink.state.rocksdb.RocksDBOptionsFactory;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompactionOptionsUniversal;
import org.rocksdb.CompactionStyle;
import org.rocksdb.DBOptions;

/**
 * Adapts RocksDB's universal compaction to one flush for each checkpoint. At its limit on sorted runs, RocksDB merges the
 * newest two whatever their sizes. With the default limit of four, every checkpoint can thus rewrite and upload a large
 * part of the state, even in an idle job. Flink has no option for either setting.
 */
public final class CompactionOptionsFactory implements RocksDBOptionsFactory {
    private static final long serialVersionUID = 1;

    private static final int MAX_SORTED_RUNS = 12;

    /** Runs that are not merged grow by more than this, so at the limit the newest has under 1% of the state. */
    private static final int SIZE_RATIO_PERCENT = 50;

    @Override
    public DBOptions createDBOptions(DBOptions options, Collection<AutoCloseable> handlesToClose) {
        return options;
    }

    @Override
    public ColumnFamilyOptions createColumnOptions(
            ColumnFamilyOptions options, Collection<AutoCloseable> handlesToClose) {
        if (options.compactionStyle() != CompactionStyle.UNIVERSAL) {
            return options;
        }
        CompactionOptionsUniversal universal = new CompactionOptionsUniversal().setSizeRatio(SIZE_RATIO_PERCENT);
        handlesToClose.add(universal);
        return options.setCompactionOptionsUniversal(universal).setLevel0FileNumCompactionTrigger(MAX_SORTED_RUNS);
    }
}
