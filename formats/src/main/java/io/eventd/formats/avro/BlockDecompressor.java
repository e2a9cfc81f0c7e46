package io.eventd.formats.avro;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.deflate.DeflateCompressorInputStream;
import org.apache.commons.compress.compressors.deflate.DeflateParameters;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.output.UnsynchronizedByteArrayOutputStream;
import org.tukaani.xz.XZInputStream;
import org.xerial.snappy.Snappy;

/** Decompresses the blocks of a container file. Avro's own codecs have no bound on the size of the result. */
final class BlockDecompressor {
    static final int MAX_BLOCK_BYTES = 64 << 20;
    static final List<String> CODECS = List.of("null", "deflate", "snappy", "zstandard", "bzip2", "xz");

    /** Enough for the dictionary of the highest compression level. */
    private static final int MAX_XZ_MEMORY_KIBIBYTES = 66 << 10;

    private BlockDecompressor() {}

    /** Throws an IOException if the block is corrupt or exceeds {@link #MAX_BLOCK_BYTES}. */
    static byte[] decompress(String codec, byte[] block) throws IOException {
        InputStream input = new ByteArrayInputStream(block);
        return switch (codec) {
            case "null" -> block;
            case "deflate" -> readBounded(new DeflateCompressorInputStream(input, createRawDeflateParameters()));
            case "snappy" -> decompressSnappy(block);
            case "zstandard" -> readBounded(new ZstdInputStreamNoFinalizer(input));
            case "bzip2" -> readBounded(new BZip2CompressorInputStream(input));
            case "xz" -> readBounded(new XZInputStream(input, MAX_XZ_MEMORY_KIBIBYTES));
            default -> throw new IllegalArgumentException("Unsupported codec " + codec);
        };
    }

    static void checkBlockSize(long sizeBytes) throws IOException {
        if (sizeBytes < 0 || sizeBytes > MAX_BLOCK_BYTES) {
            throw new IOException("a block is corrupt or larger than " + (MAX_BLOCK_BYTES >> 20) + " MiB");
        }
    }

    private static DeflateParameters createRawDeflateParameters() {
        DeflateParameters parameters = new DeflateParameters();
        parameters.setWithZlibHeader(false);
        return parameters;
    }

    private static byte[] readBounded(InputStream decompressed) throws IOException {
        try (decompressed) {
            // Chunks are allocated as they fill, so a block past the limit costs no more than the limit.
            UnsynchronizedByteArrayOutputStream block =
                    UnsynchronizedByteArrayOutputStream.builder().get();
            IOUtils.copyLarge(decompressed, block, 0, MAX_BLOCK_BYTES);
            checkBlockSize(block.size() + (decompressed.read() < 0 ? 0L : 1L));
            return block.toByteArray();
        }
    }

    /** The compressed data is followed by the CRC-32 of the uncompressed data. */
    private static byte[] decompressSnappy(byte[] block) throws IOException {
        int dataLength = block.length - Integer.BYTES;
        if (dataLength <= 0) {
            throw new EOFException();
        }
        int size = Snappy.uncompressedLength(block, 0, dataLength);
        checkBlockSize(size);
        byte[] data = new byte[size];
        Snappy.uncompress(block, 0, dataLength, data, 0);
        CRC32 checksum = new CRC32();
        checksum.update(data);
        if ((int) checksum.getValue() != ByteBuffer.wrap(block).getInt(dataLength)) {
            throw new IOException("a block does not match its checksum");
        }
        return data;
    }
}
