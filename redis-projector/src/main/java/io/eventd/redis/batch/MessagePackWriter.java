package io.eventd.redis.batch;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.bytes.ByteWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.function.Consumer;
import org.msgpack.core.MessageBufferPacker;
import org.msgpack.core.MessagePack;

/**
 * Writes MessagePack into memory. Redis unpacks it into Lua tables in one call, which costs far less than one script
 * argument per field.
 */
final class MessagePackWriter {
    private final MessageBufferPacker packer = MessagePack.newDefaultBufferPacker();
    private long lastNumber;
    private byte[] lastDigits = {'0'};

    private interface PackerAction {
        void applyTo(MessageBufferPacker packer) throws IOException;
    }

    MessagePackWriter writeMapHeader(int entryCount) {
        return action(out -> out.packMapHeader(entryCount));
    }

    MessagePackWriter writeArrayHeader(int size) {
        return action(out -> out.packArrayHeader(size));
    }

    MessagePackWriter writeBoolean(boolean value) {
        return action(out -> out.packBoolean(value));
    }

    MessagePackWriter writeLong(long value) {
        return action(out -> out.packLong(value));
    }

    /**
     * Writes a number that Lua only passes on to Redis. Consecutive values are usually equal, so the last one is
     * cached.
     */
    MessagePackWriter writeDecimalString(long value) {
        if (value != lastNumber) {
            lastNumber = value;
            lastDigits = Long.toString(value).getBytes(US_ASCII);
        }
        return writeString(lastDigits);
    }

    MessagePackWriter writeEntry(String name, String value) {
        return writeString(name).writeString(value);
    }

    <T> void writeColumn(String name, Collection<T> rows, Consumer<T> cellWriter) {
        writeString(name).writeArrayHeader(rows.size());
        rows.forEach(cellWriter);
    }

    MessagePackWriter writeString(String text) {
        return writeString(text.getBytes(UTF_8));
    }

    MessagePackWriter writeString(byte[] utf8) {
        return writeString(utf8, utf8.length);
    }

    MessagePackWriter writeString(ByteWriter utf8) {
        return writeString(utf8.array(), utf8.size());
    }

    private MessagePackWriter writeString(byte[] utf8, int length) {
        return action(out -> out.packRawStringHeader(length).writePayload(utf8, 0, length));
    }

    byte[] toByteArray() {
        return packer.toByteArray();
    }

    private MessagePackWriter action(PackerAction action) {
        try {
            action.applyTo(packer);
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
