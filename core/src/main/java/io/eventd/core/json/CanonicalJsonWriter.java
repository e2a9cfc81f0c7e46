package io.eventd.core.json;

import io.eventd.core.Limits;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.value.Value;
import io.eventd.core.value.ValueJson;
import java.io.OutputStream;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** Writes objects and arrays as the canonical JSON of a {@link Value}, with one reused generator. Not thread-safe. */
public class CanonicalJsonWriter {
    private static final JsonFactory JSON_FACTORY =
            JsonFactory.builder().rootValueSeparator("").build();

    private Value target = new Value();

    /** The length of the target's text that its {@link TypedJson} covers, which is 0 before the first timestamp. */
    private int typedTextLength;

    private final OutputStream output = new OutputStream() {
        @Override
        public void write(int oneByte) {
            write(new byte[] {(byte) oneByte}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            if (target.utf8().size() + length > Limits.MAX_EVENT_BYTES) {
                throw new RejectedException(
                        RejectionReason.TOO_LARGE,
                        "a field exceeds " + (Limits.MAX_EVENT_BYTES >> 20) + " MiB as JSON");
            }
            target.utf8().write(bytes, offset, length);
        }
    };

    private JsonGenerator generator = createGenerator();
    private boolean isFinished = true;

    public final void begin(Value out) {
        if (!isFinished) {
            // The previous value was rejected, and the generator is still inside it.
            generator = createGenerator();
        }
        isFinished = false;
        typedTextLength = 0;
        target = out;
        out.startJson();
    }

    public final void finish() {
        generator.flush();
        if (typedTextLength > 0) {
            extendTypedJson();
        }
        isFinished = true;
    }

    /** Returns the generator for brackets and property names. */
    public final JsonGenerator getGenerator() {
        return generator;
    }

    public final void writeScalar(Value scalar) {
        ValueJson.write(scalar, generator);
        if (scalar.timestampKind() != Value.TimestampKind.NONE) {
            generator.flush();
            TypedJson.writeSuffix(scalar.timestampKind(), extendTypedJson());
        }
    }

    private ByteWriter extendTypedJson() {
        ByteWriter text = target.utf8();
        ByteWriter typedJson = target.getTypedJsonBuffer();
        typedJson.write(text.array(), typedTextLength, text.size() - typedTextLength);
        typedTextLength = text.size();
        return typedJson;
    }

    private JsonGenerator createGenerator() {
        return JSON_FACTORY.createGenerator(ObjectWriteContext.empty(), output);
    }
}
