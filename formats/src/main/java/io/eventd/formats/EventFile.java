package io.eventd.formats;

import io.eventd.core.FatalException;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.FieldPath;
import io.eventd.core.metric.CompiledSource;
import io.eventd.formats.spi.FileErrors;
import io.eventd.formats.spi.FileRecord;
import io.eventd.formats.spi.InputFormat;
import io.eventd.formats.spi.LookaheadBuffer;
import io.eventd.formats.spi.RecordReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.jspecify.annotations.Nullable;

/** A file of events, or standard input, read as a stream in bounded memory. Every failure is a FatalException. */
public final class EventFile implements AutoCloseable {
    private static final int GZIP_BUFFER_BYTES = 64 << 10;
    private static final byte[] GZIP_MAGIC = {0x1F, (byte) 0x8B};

    private final String name;
    private final long sizeBytes;
    private final BoundedInputStream countingInput;
    private final InputStream decompressedInput;
    private final SourceConfig.Format format;
    private final RecordReader recordReader;

    private EventFile(
            String name,
            long sizeBytes,
            InputStream stream,
            Function<LookaheadBuffer, SourceConfig.Format> formatSelector,
            List<FieldPath> fields)
            throws IOException {
        this.name = name;
        this.sizeBytes = sizeBytes;
        countingInput = BoundedInputStream.builder().setInputStream(stream).get();
        decompressedInput = decompressIfGzip(countingInput);
        LookaheadBuffer input = new LookaheadBuffer(name, decompressedInput);
        input.skipByteOrderMark();
        format = formatSelector.apply(input);
        InputFormat inputFormat = InputFormats.of(format);
        inputFormat.checkFile(input);
        recordReader = inputFormat.openFile(input, fields);
    }

    /** Opens a file, or standard input for {@code -}, and reads enough of it to detect its compression and layout. */
    public static EventFile open(Path path, CompiledSource source) {
        return open(path, input -> source.config().format(), source.fields());
    }

    /** Opens a file in the format that {@code formatSelector} returns, which may peek at the decompressed input. */
    public static EventFile open(
            Path path, Function<LookaheadBuffer, SourceConfig.Format> formatSelector, List<FieldPath> fields) {
        boolean standardInput = path.toString().equals("-");
        String name = standardInput ? "standard input" : path.toString();
        if (!standardInput && Files.isDirectory(path)) {
            throw new FatalException(name + " is a directory. Specify the files in it.");
        }
        try {
            long sizeBytes = !standardInput && Files.isRegularFile(path) ? Files.size(path) : -1;
            InputStream stream = standardInput ? System.in : Files.newInputStream(path);
            try {
                return new EventFile(name, sizeBytes, stream, formatSelector, fields);
            } catch (IOException | RuntimeException e) {
                stream.close();
                throw e;
            }
        } catch (IOException e) {
            throw FileErrors.createReadError(name, e);
        }
    }

    /** Returns the next record, or null at the end of the file. Blank lines are skipped. */
    public @Nullable FileRecord readRecord() {
        return recordReader.readRecord();
    }

    /** Returns the path as it was passed to {@link #open}, or "standard input". */
    public String getName() {
        return name;
    }

    public SourceConfig.Format getFormat() {
        return format;
    }

    /** Returns the number of bytes read so far, before decompression. */
    public long getBytesRead() {
        return countingInput.getCount();
    }

    /** Returns the size before decompression, or -1 if it is unknown. */
    public long getSizeBytes() {
        return sizeBytes;
    }

    @Override
    public void close() {
        try {
            decompressedInput.close();
        } catch (IOException e) {
            throw FileErrors.createReadError(name, e);
        }
    }

    private static InputStream decompressIfGzip(InputStream stream) throws IOException {
        PushbackInputStream input = new PushbackInputStream(stream, GZIP_MAGIC.length) {
            // If a pipe is momentarily empty, GZIPInputStream may drop the remaining members of a concatenated file.
            @Override
            public int available() {
                return 1;
            }
        };
        byte[] magic = input.readNBytes(GZIP_MAGIC.length);
        input.unread(magic);
        return Arrays.equals(magic, GZIP_MAGIC) ? new GZIPInputStream(input, GZIP_BUFFER_BYTES) : input;
    }
}
