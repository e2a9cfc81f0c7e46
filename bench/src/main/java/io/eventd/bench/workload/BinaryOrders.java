package io.eventd.bench.workload;

import static io.eventd.chaos.workload.ProtobufWriter.encodeMessage;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Converts a generated JSON order to the schemas in this package's resources, without a wire prefix. */
public final class BinaryOrders {
    static final String AVRO_SCHEMA_FILE = "order.avsc";
    static final String PROTOBUF_SCHEMA_FILE = "order.proto";

    private static final int MAX_ORDER_BYTES = 256;

    private BinaryOrders() {}

    public static void copySchemaFiles(Path directory) throws IOException {
        for (String name : List.of(AVRO_SCHEMA_FILE, PROTOBUF_SCHEMA_FILE)) {
            try (InputStream schema = requireNonNull(BinaryOrders.class.getResourceAsStream(name))) {
                Files.copy(schema, directory.resolve(name));
            }
        }
    }

    static byte[] encodeAvro(byte[] json) {
        JsonNode order = JsonMapper.shared().readTree(json);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(MAX_ORDER_BYTES);
        Encoder out = EncoderFactory.get().directBinaryEncoder(bytes, null);
        try {
            out.writeString(order.required("id").asString());
            out.writeString(order.required("type").asString());
            out.writeInt(order.required("version").asInt());
            out.writeString(order.required("source").asString());
            out.writeLong(order.required("eventTime").asLong());
            out.writeString(order.required("userId").asString());
            out.writeBytes(order.required("amount")
                    .asDecimal()
                    .setScale(2)
                    .unscaledValue()
                    .toByteArray());
            out.writeIndex(1);
            for (String field : List.of("symbol", "status", "ip", "channel")) {
                out.writeString(order.required(field).asString());
            }
            out.writeString(order.requiredAt("/attributes/region").asString());
            out.writeBoolean(order.requiredAt("/attributes/vip").asBoolean());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    static byte[] encodeProtobuf(byte[] json) {
        JsonNode order = JsonMapper.shared().readTree(json);
        return encodeMessage(out -> {
            out.writeString(1, order.required("id").asString());
            out.writeString(2, order.required("type").asString());
            out.writeInt32(3, order.required("version").asInt());
            out.writeString(4, order.required("source").asString());
            out.writeInt64(5, order.required("eventTime").asLong());
            out.writeString(6, order.required("userId").asString());
            out.writeDouble(7, order.required("amount").asDouble());
            out.writeString(8, order.required("symbol").asString());
            out.writeString(9, order.required("status").asString());
            out.writeString(10, order.required("ip").asString());
            out.writeString(11, order.required("channel").asString());
            out.writeByteArray(12, encodeMessage(attributes -> {
                attributes.writeString(1, order.requiredAt("/attributes/region").asString());
                attributes.writeBool(2, order.requiredAt("/attributes/vip").asBoolean());
            }));
        });
    }
}
