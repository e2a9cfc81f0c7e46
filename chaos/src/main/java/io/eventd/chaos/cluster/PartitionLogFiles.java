package io.eventd.chaos.cluster;

import io.eventd.core.FatalException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Collections;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.common.record.FileLogInputStream.FileChannelRecordBatch;
import org.apache.kafka.common.record.FileRecords;

/** The broker's files for one partition. The broker must not be running while they are changed. */
public final class PartitionLogFiles {
    private final File directory;
    private final File backupDirectory;

    PartitionLogFiles(Path directory, Path backupDirectory) {
        this.directory = directory.toFile();
        this.backupDirectory = backupDirectory.toFile();
    }

    /**
     * Backs up the files, and then truncates the active segment before the batch that contains {@code offset}.
     *
     * @return the new end offset
     */
    public long backUpAndTruncate(long offset) {
        File segment = Collections.max(FileUtils.listFiles(directory, new String[] {"log"}, false));
        try (FileRecords records = FileRecords.open(segment)) {
            FileUtils.copyDirectory(directory, backupDirectory);
            for (FileChannelRecordBatch batch : records.batches()) {
                if (batch.lastOffset() >= offset) {
                    long endOffset = batch.baseOffset();
                    records.truncateTo(batch.position());
                    return endOffset;
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        throw new FatalException("The segment " + segment + " ends before offset " + offset + ".");
    }

    /** Replaces the files with the backup, which discards the records that were appended since. */
    public void restoreBackup() {
        try {
            FileUtils.deleteDirectory(directory);
            FileUtils.moveDirectory(backupDirectory, directory);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
