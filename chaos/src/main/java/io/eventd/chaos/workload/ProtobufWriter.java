package io.eventd.chaos.workload;

import com.google.protobuf.CodedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Writes the fields of a small Protobuf message, for generators that have no generated class. */
public interface ProtobufWriter {
    int BUFFER_BYTES = 256;

    void writeFields(CodedOutputStream out) throws IOException;

    static byte[] encodeMessage(ProtobufWriter writer) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        CodedOutputStream out = CodedOutputStream.newInstance(bytes, BUFFER_BYTES);
        try {
            writer.writeFields(out);
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
