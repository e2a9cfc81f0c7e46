package io.eventd.formats;

import io.eventd.core.config.SchemaSettings;
import io.eventd.core.config.SourceConfig;
import java.util.HexFormat;
import java.util.Map;

/** Creates decoders for Avro and Protobuf. */
final class BinaryFixtures {
    private BinaryFixtures() {}

    /** If {@code schema} is null, each record needs a layout header. */
    static DecoderFixture createAvroDecoder(String schema, String... paths) {
        SchemaSettings settings = schema == null
                ? new SchemaSettings.None()
                : new SchemaSettings.Files(Map.of("test.avsc", schema), "test.avsc", null);
        return new DecoderFixture(new SourceConfig.Format.Avro(settings), paths);
    }

    static DecoderFixture createProtobufDecoder(String schema, String message, String... paths) {
        var files = new SchemaSettings.Files(Map.of("test.proto", schema), "test.proto", message);
        return new DecoderFixture(new SourceConfig.Format.Protobuf(files), paths);
    }

    /** Wraps a type, which is written with single quotes, in a record whose only field is {@code v}. */
    static String createSchema(String type) {
        return ("{'type':'record','name':'R','fields':[{'name':'v','type':" + type + "}]}").replace('\'', '"');
    }

    static byte[] parseHex(String hex) {
        return HexFormat.of().parseHex(hex.replace(" ", ""));
    }
}
