package io.eventd.formats.protobuf;

import io.eventd.core.FatalException;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.config.RegistrySettings;
import io.eventd.core.config.SchemaSettings;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.event.Event;
import io.eventd.core.event.FieldPath;
import io.eventd.core.event.RecordHeaders;
import io.eventd.formats.schema.RegistryTypeResolver;
import io.eventd.formats.schema.SchemaInputFormat;
import io.eventd.formats.schema.TypeResolver;
import io.eventd.formats.spi.FileLayout;
import io.eventd.formats.spi.LookaheadBuffer;
import io.eventd.formats.spi.RecordReader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code format: protobuf}: each record is one message. In a file, each is preceded by its length. */
public final class ProtobufInputFormat extends SchemaInputFormat {
    /** Its first two bytes could also be a length and a tag, so more of the file must match. */
    private static final Pattern JSON_PREFIX = Pattern.compile("\\[?\\s*\\{\\s*\"\\w+\"\\s*:[^\\x00-\\x08]*");

    private static final int JSON_PREFIX_BYTES = 200;

    private final SchemaSettings settings;

    public ProtobufInputFormat(SourceConfig.Format.Protobuf config) {
        settings = config.schema();
    }

    @Override
    protected TypeResolver createResolver() {
        return switch (settings) {
            case SchemaSettings.Registry(RegistrySettings registry) ->
                new RegistryTypeResolver(registry, "PROTOBUF", ProtobufSchema::parse);
            case SchemaSettings.Files files -> new ProtobufFileResolver(files);
            case SchemaSettings.None() ->
                throw new IllegalArgumentException("Protobuf requires a registry or a schema.");
        };
    }

    @Override
    protected Optional<TypeResolver> createKeyResolver() {
        return settings instanceof SchemaSettings.Registry ? Optional.of(createResolver()) : Optional.empty();
    }

    @Override
    public List<String> getHeaderNames() {
        return List.of(RecordHeaders.VALUE_SCHEMA_ID);
    }

    @Override
    public void checkFile(LookaheadBuffer input) {
        if (JSON_PREFIX.matcher(input.peekString(JSON_PREFIX_BYTES)).matches()) {
            throw new FatalException(input.getFileName() + " is JSON, but the source's format is protobuf.");
        }
    }

    @Override
    public RecordReader openFile(LookaheadBuffer input, List<FieldPath> fields) {
        return new DelimitedFileReader(input);
    }

    @Override
    public FileLayout getExportLayout(byte @Nullable [] layoutHeader) {
        return FileLayout.HEADERLESS;
    }

    @Override
    public byte[] encodeExportRecord(Event event) {
        ByteWriter record = new ByteWriter();
        record.writeBlock(copyValueWithSchemaId(event));
        return record.toByteArray();
    }

    @Override
    public Map<String, String> getFingerprint() {
        return Map.of("format", "protobuf");
    }
}
