package io.eventd.formats;

import static io.eventd.formats.BinaryFixtures.createAvroDecoder;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalType;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** For random schemas and records, the decoded fields equal those from GenericDatumReader. */
class AvroPropertiesTest {
    private static final List<String> SCALAR_TYPES = List.of(
            "'boolean'",
            "'int'",
            "'long'",
            "'float'",
            "'double'",
            "'string'",
            "'bytes'",
            "{'type':'fixed','name':'NAME','size':3}",
            "{'type':'enum','name':'NAME','symbols':['A','B','C']}",
            "{'type':'bytes','logicalType':'decimal','precision':38,'scale':4}",
            "{'type':'fixed','name':'NAME','size':16,'logicalType':'decimal','precision':38,'scale':20}",
            "{'type':'long','logicalType':'timestamp-micros'}",
            "{'type':'long','logicalType':'timestamp-nanos'}",
            "{'type':'int','logicalType':'date'}");

    private int typeCount;

    @Property(tries = 400, seed = "1")
    void fieldsEqualThoseOfGenericDatumReader(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        String schemaText = createRecordType(random, 0).replace('\'', '"');
        Schema schema = new Schema.Parser().parse(schemaText);
        List<byte[]> payloads = new ArrayList<>();
        for (int index = 0; index < 4; index++) {
            payloads.add(encodeDatum(schema, createDatum(schema, random, 0), random.nextBoolean()));
        }
        String[] paths = ReferenceValues.selectPaths(readReference(schema, payloads.getFirst()), random);
        DecoderFixture decoder = createAvroDecoder(null, paths);

        for (byte[] payload : payloads) {
            assertThat(decoder.decode(payload, schemaText.getBytes(UTF_8)))
                    .as("%s of %s", List.of(paths), schemaText)
                    .isEqualTo(ReferenceValues.formatFields(readReference(schema, payload), paths));
        }
    }

    private String createRecordType(Random random, int depth) {
        String name = "R" + typeCount++;
        List<String> fields = new ArrayList<>();
        for (int index = random.nextInt(depth == 0 ? 2 : 0, 6); index > 0; index--) {
            String type = random.nextInt(12) == 0 ? "['null','" + name + "']" : createType(random, depth + 1, true);
            fields.add("{'name':'f" + index + "','type':" + type + "}");
        }
        return "{'type':'record','name':'" + name + "','fields':" + fields + "}";
    }

    private String createType(Random random, int depth, boolean allowsUnion) {
        return switch (random.nextInt(depth > 3 ? 5 : allowsUnion ? 0 : 2, 10)) {
            case 0 -> "[" + createType(random, depth + 1, false) + ",'null']";
            case 1 -> "['string'," + createRecordType(random, depth) + "," + createRecordType(random, depth) + "]";
            case 2 -> "{'type':'array','items':" + createType(random, depth + 1, true) + "}";
            case 3 -> "{'type':'map','values':" + createType(random, depth + 1, true) + "}";
            case 4 -> createRecordType(random, depth);
            default -> SCALAR_TYPES.get(random.nextInt(SCALAR_TYPES.size())).replace("NAME", "S" + typeCount++);
        };
    }

    private static Object createDatum(Schema schema, Random random, int depth) {
        return switch (schema.getType()) {
            case NULL -> null;
            case BOOLEAN -> random.nextBoolean();
            case INT -> (int) ReferenceValues.createLong(random);
            case LONG -> ReferenceValues.createLong(random);
            case FLOAT -> (float) ReferenceValues.createDouble(random);
            case DOUBLE -> ReferenceValues.createDouble(random);
            case STRING -> ReferenceValues.createText(random);
            case BYTES -> ByteBuffer.wrap(createBytes(random, random.nextInt(1, 13)));
            case FIXED -> new GenericData.Fixed(schema, createBytes(random, schema.getFixedSize()));
            case ENUM ->
                new GenericData.EnumSymbol(schema, schema.getEnumSymbols().get(random.nextInt(3)));
            case UNION -> {
                int index = depth > 6 ? 0 : random.nextInt(schema.getTypes().size());
                yield createDatum(schema.getTypes().get(index), random, depth);
            }
            case ARRAY ->
                Stream.generate(() -> createDatum(schema.getElementType(), random, depth + 1))
                        .limit(random.nextInt(4))
                        .toList();
            case MAP -> {
                Map<String, Object> map = new HashMap<>();
                for (int index = random.nextInt(4); index > 0; index--) {
                    map.put(ReferenceValues.createText(random), createDatum(schema.getValueType(), random, depth + 1));
                }
                yield map;
            }
            case RECORD -> {
                GenericRecord record = new GenericData.Record(schema);
                schema.getFields()
                        .forEach(field -> record.put(field.pos(), createDatum(field.schema(), random, depth + 1)));
                yield record;
            }
        };
    }

    /** Often begins with bytes that only extend the sign. */
    private static byte[] createBytes(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        Arrays.fill(bytes, 0, random.nextInt(length), (byte) -random.nextInt(2));
        return bytes;
    }

    /** The blocking encoder splits arrays and maps into blocks with negative counts. */
    private static byte[] encodeDatum(Schema schema, Object datum, boolean usesBlocks) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        BinaryEncoder encoder = usesBlocks
                ? new EncoderFactory().configureBlockSize(64).blockingBinaryEncoder(out, null)
                : EncoderFactory.get().binaryEncoder(out, null);
        new GenericDatumWriter<>(schema).write(datum, encoder);
        encoder.flush();
        return out.toByteArray();
    }

    private static Object readReference(Schema schema, byte[] payload) throws IOException {
        var reader = new GenericDatumReader<>(schema, schema, new GenericData().setFastReaderEnabled(false)) {
            @Override
            protected Object newMap(Object old, int size) {
                return new LinkedHashMap<>();
            }
        };
        return convertDatum(schema, reader.read(null, DecoderFactory.get().binaryDecoder(payload, null)));
    }

    private static Object convertDatum(Schema schema, Object datum) {
        LogicalType logicalType = schema.getLogicalType();
        if (logicalType != null) {
            return ReferenceValues.toDecimal(convertLogicalType(schema, logicalType, datum));
        }
        Map<String, Object> object = new LinkedHashMap<>();
        return switch (schema.getType()) {
            case NULL, BOOLEAN -> datum;
            case INT, LONG, FLOAT, DOUBLE -> ReferenceValues.toDecimal((Number) datum);
            case STRING, ENUM -> datum.toString();
            case BYTES ->
                UTF_8.decode(Base64.getEncoder().encode((ByteBuffer) datum)).toString();
            case FIXED -> Base64.getEncoder().encodeToString(((GenericFixed) datum).bytes());
            case UNION -> convertDatum(schema.getTypes().get(GenericData.get().resolveUnion(schema, datum)), datum);
            case ARRAY ->
                ((List<?>) datum)
                        .stream()
                                .map(item -> convertDatum(schema.getElementType(), item))
                                .toList();
            case MAP -> {
                ((Map<?, ?>) datum)
                        .forEach(
                                (key, value) -> object.put(key.toString(), convertDatum(schema.getValueType(), value)));
                yield object;
            }
            case RECORD -> {
                for (Schema.Field field : schema.getFields()) {
                    object.put(field.name(), convertDatum(field.schema(), ((GenericRecord) datum).get(field.pos())));
                }
                yield object;
            }
        };
    }

    private static Number convertLogicalType(Schema schema, LogicalType logicalType, Object datum) {
        var decimals = new Conversions.DecimalConversion();
        return switch (datum) {
            case ByteBuffer bytes -> decimals.fromBytes(bytes, schema, logicalType);
            case GenericFixed fixed -> decimals.fromFixed(fixed, schema, logicalType);
            case Integer days ->
                LocalDate.ofEpochDay(days)
                        .atStartOfDay(ZoneOffset.UTC)
                        .toInstant()
                        .toEpochMilli();
            default ->
                Instant.EPOCH
                        .plus(
                                (Long) datum,
                                logicalType.getName().endsWith("micros") ? ChronoUnit.MICROS : ChronoUnit.NANOS)
                        .toEpochMilli();
        };
    }
}
