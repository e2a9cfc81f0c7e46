package io.eventd.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A mutable, reusable holder of one value. It is overwritten for each event to avoid allocation, so a caller that
 * retains a value must copy it.
 */
public final class Value {
    public enum Kind {
        NULL,
        BOOLEAN,
        NUMBER,
        TEXT,

        /** An object or an array, held as its JSON text. */
        JSON
    }

    public static final int MAX_COMPACT_SCALE = 18;

    /** What a schema declares a number to be. Only {@link #writeTyped} stores it, and arithmetic drops it. */
    public enum TimestampKind {
        NONE,

        /** Epoch milliseconds. */
        INSTANT,

        /** A date and time without a zone, as the epoch milliseconds that it has in UTC. */
        LOCAL
    }

    private static final int TAG_NULL = 0;
    private static final int TAG_FALSE = 1;
    private static final int TAG_TRUE = 2;
    private static final int TAG_TEXT = 3;
    private static final int TAG_WIDE = 4;
    private static final int TAG_JSON = 5;
    private static final int TAG_TYPED_JSON = 6;
    private static final int TAG_INSTANT = 16;
    private static final int TAG_LOCAL = 17;
    private static final int TAG_COMPACT = 32;

    private final ByteWriter text = new ByteWriter();

    /** The buffer in which {@link ValueText} formats a compact number: a sign, 19 digits and a decimal point. */
    final char[] digitBuffer = new char[21];

    private Kind kind = Kind.NULL;
    private long unscaled;
    private int scale;
    private @Nullable BigDecimal wide;

    /** Null for {@link TimestampKind#NONE}, because storing null needs no garbage collector barrier. */
    private @Nullable TimestampKind timestampKind;

    /** Null or empty unless the JSON contains a timestamp. */
    private @Nullable ByteWriter typedJson;

    public Kind kind() {
        return kind;
    }

    public boolean isNull() {
        return kind == Kind.NULL;
    }

    public Value setNull() {
        kind = Kind.NULL;
        return this;
    }

    public Value setBoolean(boolean value) {
        kind = Kind.BOOLEAN;
        unscaled = value ? 1 : 0;
        return this;
    }

    public boolean isTrue() {
        return kind == Kind.BOOLEAN && unscaled != 0;
    }

    public Value setLong(long value) {
        return setCompact(value, 0);
    }

    /** Sets {@code unscaled / 10^scale}, for a scale from 0 to {@link #MAX_COMPACT_SCALE}. */
    public Value setCompact(long unscaled, int scale) {
        this.kind = Kind.NUMBER;
        this.unscaled = unscaled;
        this.scale = scale;
        this.wide = null;
        this.timestampKind = null;
        return this;
    }

    /** Sets a number of milliseconds that a schema declares as a timestamp or a date, so its unit is never inferred. */
    public Value setTimestamp(long millis, TimestampKind timestampKind) {
        setLong(millis);
        this.timestampKind = timestampKind;
        return this;
    }

    /** Sets local midnight of {@code epochDay}, or throws an ArithmeticException if its milliseconds overflow. */
    public Value setDate(long epochDay) {
        return setTimestamp(Math.multiplyExact(epochDay, TimeUnit.DAYS.toMillis(1)), TimestampKind.LOCAL);
    }

    public TimestampKind timestampKind() {
        return timestampKind == null || kind != Kind.NUMBER ? TimestampKind.NONE : timestampKind;
    }

    public Value setNumber(BigDecimal number) {
        int plainScale = Math.max(0, number.scale());
        if (plainScale <= MAX_COMPACT_SCALE
                && (long) number.precision() - number.scale() + plainScale <= MAX_COMPACT_SCALE) {
            return setCompact(number.movePointRight(plainScale).longValue(), plainScale);
        }
        kind = Kind.NUMBER;
        wide = number;
        timestampKind = null;
        return this;
    }

    /** Whether this number is held as {@link #unscaled()} and {@link #scale()}. It may have trailing zeros. */
    public boolean isCompact() {
        return wide == null;
    }

    public long unscaled() {
        return unscaled;
    }

    public int scale() {
        return scale;
    }

    public BigDecimal number() {
        return wide == null ? BigDecimal.valueOf(unscaled, scale) : wide;
    }

    /** Sets this value to empty text, and returns the buffer for its UTF-8 bytes. */
    public ByteWriter startText() {
        kind = Kind.TEXT;
        return text.clear();
    }

    /** Sets the kind to JSON, and returns the emptied buffer for the JSON text. */
    public ByteWriter startJson() {
        kind = Kind.JSON;
        if (typedJson != null) {
            typedJson.clear();
        }
        return text.clear();
    }

    /**
     * Returns this JSON with the kind of each timestamp in it, for code that reads its properties or elements. Equality,
     * group keys and all output use {@link #utf8()}.
     */
    public ByteWriter typedJson() {
        return hasTypedJson() ? getTypedJsonBuffer() : text;
    }

    /** Returns the buffer for {@link #typedJson()}, which {@link #startJson()} empties. */
    public ByteWriter getTypedJsonBuffer() {
        if (typedJson == null) {
            typedJson = new ByteWriter();
        }
        return typedJson;
    }

    public boolean hasTypedJson() {
        return kind == Kind.JSON && typedJson != null && typedJson.size() > 0;
    }

    public Value setText(String value) {
        startText().write(value.getBytes(UTF_8));
        return this;
    }

    /** The UTF-8 of this text or JSON. */
    public ByteWriter utf8() {
        return text;
    }

    public String text() {
        return new String(text.array(), 0, text.size(), UTF_8);
    }

    public Value set(Value other) {
        kind = other.kind;
        unscaled = other.unscaled;
        scale = other.scale;
        wide = other.wide;
        timestampKind = other.timestampKind;
        if ((kind == Kind.TEXT || kind == Kind.JSON) && !text.equals(other.text)) {
            (kind == Kind.TEXT ? startText() : startJson()).write(other.text.array(), 0, other.text.size());
            if (other.hasTypedJson()) {
                ByteWriter otherTypedJson = other.typedJson();
                getTypedJsonBuffer().write(otherTypedJson.array(), 0, otherTypedJson.size());
            }
        }
        return this;
    }

    /** Like {@link #write}, but keeps timestamp kinds, so the bytes of equal values may differ. */
    public void writeTyped(ByteWriter out) {
        if (timestampKind() != TimestampKind.NONE) {
            out.write(timestampKind == TimestampKind.INSTANT ? TAG_INSTANT : TAG_LOCAL);
            out.writeSigned(unscaled);
        } else if (hasTypedJson()) {
            out.write(TAG_TYPED_JSON);
            out.writeBlock(text);
            out.writeBlock(typedJson());
        } else {
            write(out);
        }
    }

    /** Writes the stored format, which {@link #read} reads. */
    public void write(ByteWriter out) {
        switch (kind) {
            case NULL -> out.write(TAG_NULL);
            case BOOLEAN -> out.write(isTrue() ? TAG_TRUE : TAG_FALSE);
            case TEXT, JSON -> {
                out.write(kind == Kind.TEXT ? TAG_TEXT : TAG_JSON);
                out.writeBlock(text);
            }
            case NUMBER -> {
                if (wide == null) {
                    out.write(TAG_COMPACT + scale);
                    out.writeSigned(unscaled);
                } else {
                    out.write(TAG_WIDE);
                    out.writeSigned(wide.scale());
                    out.writeBlock(wide.unscaledValue().toByteArray());
                }
            }
        }
    }

    public Value read(ByteReader in) {
        int tag = in.readByte();
        return switch (tag) {
            case TAG_NULL -> setNull();
            case TAG_FALSE, TAG_TRUE -> setBoolean(tag == TAG_TRUE);
            case TAG_TEXT, TAG_JSON -> {
                copyBlock(in, tag == TAG_TEXT ? startText() : startJson());
                yield this;
            }
            case TAG_TYPED_JSON -> {
                copyBlock(in, startJson());
                copyBlock(in, getTypedJsonBuffer());
                yield this;
            }
            case TAG_INSTANT -> setTimestamp(in.readSigned(), TimestampKind.INSTANT);
            case TAG_LOCAL -> setTimestamp(in.readSigned(), TimestampKind.LOCAL);
            case TAG_WIDE -> {
                int wideScale = (int) in.readSigned();
                yield setNumber(new BigDecimal(new BigInteger(in.readBlock()), wideScale));
            }
            default -> setCompact(in.readSigned(), tag - TAG_COMPACT);
        };
    }

    private static void copyBlock(ByteReader in, ByteWriter out) {
        int length = in.readSize();
        out.write(in.array(), in.position(), length);
        in.skip(length);
    }
}
