package io.eventd.aggregator.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompactionStyle;
import org.rocksdb.DBOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.LiveFileMetaData;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

class CompactionOptionsFactoryTest {
    private final Random random = new Random(1);

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void smallFlushesRewriteLargeFilesOnlyWithoutTheFactory(boolean usesFactory) throws RocksDBException {
        RocksDB.loadLibrary();
        List<AutoCloseable> handles = new ArrayList<>();
        try (DBOptions databaseOptions = new DBOptions().setCreateIfMissing(true);
                ColumnFamilyOptions columnOptions =
                        new ColumnFamilyOptions().setCompactionStyle(CompactionStyle.UNIVERSAL);
                Options options = new Options(
                        databaseOptions,
                        usesFactory
                                ? new CompactionOptionsFactory().createColumnOptions(columnOptions, handles)
                                : columnOptions);
                RocksDB database = RocksDB.open(options, directory.toString())) {
            for (int valueBytes : new int[] {2_700_000, 900_000, 300_000, 100_000}) {
                flushRandomEntry(database, valueBytes);
            }
            List<String> largeFiles = listFiles(database);

            for (int checkpoint = 0; checkpoint < 30; checkpoint++) {
                flushRandomEntry(database, 10);
            }

            assertThat(largeFiles).hasSize(4);
            assertThat(listFiles(database).containsAll(largeFiles)).isEqualTo(usesFactory);
        } finally {
            IOUtils.closeAllQuietly(handles);
        }
    }

    private void flushRandomEntry(RocksDB database, int valueBytes) throws RocksDBException {
        try (FlushOptions flushOptions = new FlushOptions().setWaitForFlush(true)) {
            database.put(generateBytes(8), generateBytes(valueBytes));
            database.flush(flushOptions);
        }
        // Pausing waits for the compactions that the flush has scheduled.
        database.pauseBackgroundWork();
        database.continueBackgroundWork();
    }

    private byte[] generateBytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    private static List<String> listFiles(RocksDB database) {
        return database.getLiveFilesMetaData().stream()
                .map(LiveFileMetaData::fileName)
                .toList();
    }
}
