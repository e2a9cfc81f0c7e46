package io.eventd.audit.sort;

import com.fasterxml.sort.DataReader;
import com.fasterxml.sort.DataReaderFactory;
import com.fasterxml.sort.DataWriter;
import com.fasterxml.sort.DataWriterFactory;
import com.fasterxml.sort.IteratingSorter;
import com.fasterxml.sort.SortConfig;
import io.eventd.core.bytes.ByteWriter;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sorts any number of rows in unsigned byte order, spilling to disk. The result can be read once. */
public final class ExternalSorter implements AutoCloseable {
    private static final int ROW_OVERHEAD_BYTES = 24;
    private static final int MIN_BUFFER_BYTES = 4 << 10;
    private static final int MERGE_FACTOR = 64;

    private final SpillDirectory spillDirectory;
    private final long spillThresholdBytes;
    private final long sortBufferBytes;
    private List<byte[]> bufferedRows = new ArrayList<>();
    private long bufferedBytes;
    private @Nullable Path spillFile;
    private @Nullable IteratingSorter<byte[]> mergeSorter;

    ExternalSorter(SpillDirectory spillDirectory, long spillThresholdBytes, long sortBufferBytes) {
        this.spillDirectory = spillDirectory;
        this.spillThresholdBytes = Math.max(spillThresholdBytes, MIN_BUFFER_BYTES);
        this.sortBufferBytes = sortBufferBytes;
    }

    public void add(ByteWriter row) {
        bufferedRows.add(row.toByteArray());
        bufferedBytes += row.size() + ROW_OVERHEAD_BYTES;
        if (bufferedBytes > spillThresholdBytes) {
            spill();
        }
    }

    public Iterator<byte[]> sortRows() {
        if (spillFile == null) {
            bufferedRows.sort(Arrays::compareUnsigned);
            return bufferedRows.iterator();
        }
        Path file = spill();
        SortConfig config = new SortConfig(new SortConfig(), MERGE_FACTOR) {}.withMaxMemoryUsage(sortBufferBytes)
                .withTempFileProvider(() -> spillDirectory.createFile(this).toFile());
        mergeSorter =
                new IteratingSorter<>(config, new RowReaderFactory(), new RowWriterFactory(), Arrays::compareUnsigned);
        try (InputStream unsorted = Files.newInputStream(file)) {
            Iterator<byte[]> sortedRows = mergeSorter.sort(new RowReaderFactory().constructReader(unsorted));
            return sortedRows == null ? Collections.emptyIterator() : sortedRows;
        } catch (IOException e) {
            throw SpillDirectory.createIoError(e);
        } finally {
            file.toFile().delete();
        }
    }

    private Path spill() {
        try {
            if (spillFile == null) {
                spillFile = spillDirectory.createFile(this);
            }
            try (OutputStream file = Files.newOutputStream(spillFile, StandardOpenOption.APPEND)) {
                DataWriter<byte[]> writer = new RowWriterFactory().constructWriter(file);
                for (byte[] row : bufferedRows) {
                    writer.writeEntry(row);
                }
                writer.close();
            }
            bufferedRows = new ArrayList<>();
            bufferedBytes = 0;
            return spillFile;
        } catch (IOException e) {
            throw SpillDirectory.createIoError(e);
        }
    }

    @Override
    public void close() {
        bufferedRows = new ArrayList<>();
        if (mergeSorter != null) {
            mergeSorter.close();
        }
        if (spillFile != null) {
            spillFile.toFile().delete();
            spillDirectory.unregisterSorter(this);
        }
    }

    /** Each row is preceded by a marker byte, whose absence signals the end of the file, and by its length. */
    private static final class RowWriterFactory extends DataWriterFactory<byte[]> {
        @Override
        public DataWriter<byte[]> constructWriter(OutputStream file) {
            DataOutputStream out = new DataOutputStream(new BufferedOutputStream(file, 64 << 10));
            return new DataWriter<>() {
                @Override
                public void writeEntry(byte[] row) throws IOException {
                    out.write(0);
                    out.writeInt(row.length);
                    out.write(row);
                }

                @Override
                public void close() throws IOException {
                    out.close();
                }
            };
        }
    }

    private static final class RowReaderFactory extends DataReaderFactory<byte[]> {
        @Override
        public DataReader<byte[]> constructReader(InputStream file) {
            DataInputStream in = new DataInputStream(new BufferedInputStream(file, 64 << 10));
            return new DataReader<>() {
                @Override
                public byte @Nullable [] readNext() throws IOException {
                    if (in.read() < 0) {
                        return null;
                    }
                    byte[] row = new byte[in.readInt()];
                    in.readFully(row);
                    return row;
                }

                @Override
                public int estimateSizeInBytes(byte[] row) {
                    return row.length + ROW_OVERHEAD_BYTES;
                }

                @Override
                public void close() throws IOException {
                    in.close();
                }
            };
        }
    }
}
