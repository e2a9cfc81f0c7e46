package io.eventd.chaos.workload;

import static io.eventd.chaos.workload.ProtobufWriter.encodeMessage;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.SplittableRandom;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** Generates refunds in Avro and shipments in Protobuf, in the Confluent wire format, and supplies their schemas. */
public final class BinaryEvents {
    private static final int SHIPMENT_SCHEMA_ID = 1;
    private static final int FIRST_REFUND_SCHEMA_ID = 2;

    /** The aggregator caches schemas, so only a new id makes it depend on the registry. */
    private static final long SCHEMA_ID_LIFETIME_MILLIS = Duration.ofHours(4).toMillis();

    private static final int WIRE_PREFIX_BYTES = 5;

    private final SplittableRandom random;
    private long refundCount;

    /** A schema as a registry returns it. */
    public record RegisteredSchema(String schemaType, String schema) {}

    BinaryEvents(SplittableRandom random) {
        this.random = random;
    }

    public static Optional<RegisteredSchema> findSchema(int schemaId) {
        if (schemaId == SHIPMENT_SCHEMA_ID) {
            return Optional.of(new RegisteredSchema("PROTOBUF", MarketplaceWorkload.readResource("shipment.proto")));
        }
        String fileName = hasReason(schemaId) ? "refund-2.avsc" : "refund-1.avsc";
        return schemaId < FIRST_REFUND_SCHEMA_ID
                ? Optional.empty()
                : Optional.of(new RegisteredSchema("AVRO", MarketplaceWorkload.readResource(fileName)));
    }

    /** @param elapsedMillis the event time since the start of the run, which selects the schema */
    byte[] generateRefund(long time, long elapsedMillis) {
        int schemaId = FIRST_REFUND_SCHEMA_ID + (int) (elapsedMillis / SCHEMA_ID_LIFETIME_MILLIS);
        ByteArrayOutputStream bytes = startRecord(schemaId);
        Encoder out = EncoderFactory.get().directBinaryEncoder(bytes, null);
        try {
            if (hasReason(schemaId)) {
                out.writeIndex(1);
                out.writeEnum(random.nextInt(2));
            }
            // Orders have ids of the same form, and must not count as duplicates of refunds.
            out.writeString("e" + refundCount++);
            out.writeLong(time);
            out.writeString("user-" + random.nextInt(OrderWorkload.USER_COUNT));
            out.writeBytes(BigInteger.valueOf(random.nextInt(1, 50_000)).toByteArray());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    byte[] generateShipment(long time) {
        ByteArrayOutputStream bytes = startRecord(SHIPMENT_SCHEMA_ID);
        // The message index of the schema's first message.
        bytes.write(0);
        bytes.writeBytes(encodeMessage(shipment -> {
            shipment.writeByteArray(1, encodeMessage(timestamp -> {
                timestamp.writeInt64(1, time / 1000);
                timestamp.writeInt32(2, (int) (time % 1000) * 1_000_000);
            }));
            shipment.writeEnum(2, random.nextInt(3));
            if (random.nextBoolean()) {
                shipment.writeBool(3, random.nextInt(10) > 0);
            }
            for (int remaining = random.nextInt(4); remaining > 0; remaining--) {
                shipment.writeByteArray(4, encodeMessage(parcel -> {
                    parcel.writeString(1, "sku-" + random.nextInt(OrderWorkload.SKU_COUNT));
                    parcel.writeInt32(2, random.nextInt(1, 5));
                }));
            }
        }));
        return bytes.toByteArray();
    }

    /** Truncates a record, or replaces its payload with a length of about a gigabyte. */
    byte[] corruptRecord(byte[] record) {
        if (random.nextBoolean()) {
            return Arrays.copyOf(record, random.nextInt(1, record.length));
        }
        byte[] hugeLength = {(byte) 0xFE, (byte) 0xFF, (byte) 0xFF, (byte) 0xFF, 0x07};
        return ByteBuffer.allocate(WIRE_PREFIX_BYTES + hugeLength.length)
                .put(record, 0, WIRE_PREFIX_BYTES)
                .put(hugeLength)
                .array();
    }

    /** The ids of refunds alternate between the two versions of their schema. */
    private static boolean hasReason(int schemaId) {
        return schemaId % 2 == 1;
    }

    private static ByteArrayOutputStream startRecord(int schemaId) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.writeBytes(
                ByteBuffer.allocate(WIRE_PREFIX_BYTES).putInt(1, schemaId).array());
        return bytes;
    }
}
