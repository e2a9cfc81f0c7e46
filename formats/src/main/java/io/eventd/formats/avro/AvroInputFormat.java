package io.eventd.formats.avro;

import io.eventd.core.FatalException;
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
import io.eventd.formats.spi.TextFiles;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code format: avro}: each record is one datum in Avro's binary encoding. Files are container files. */
public final class AvroInputFormat extends SchemaInputFormat {
    private final SchemaSettings settings;

    public AvroInputFormat(SourceConfig.Format.Avro config) {
        settings = config.schema();
    }

    @Override
    protected TypeResolver createResolver() {
        return new AvroTypeResolver(
                switch (settings) {
                    case SchemaSettings.Registry(RegistrySettings registry) ->
                        new RegistryTypeResolver(registry, "AVRO", AvroSchema::parse);
                    case SchemaSettings.Files files -> new AvroFileResolver(files);
                    case SchemaSettings.None() -> null;
                });
    }

    @Override
    protected Optional<TypeResolver> createKeyResolver() {
        return settings instanceof SchemaSettings.Registry(RegistrySettings registry)
                ? Optional.of(new RegistryTypeResolver(registry, "AVRO", AvroSchema::parseAnyType))
                : Optional.empty();
    }

    @Override
    public List<String> getHeaderNames() {
        return List.of(RecordHeaders.LAYOUT, RecordHeaders.VALUE_SCHEMA_ID);
    }

    @Override
    public void checkFile(LookaheadBuffer input) {
        if (input.peek(0) != LookaheadBuffer.EOF && !TextFiles.isAvroContainer(input)) {
            throw new FatalException(
                    input.getFileName() + " is not an Avro container file, but the source's format is avro.");
        }
    }

    @Override
    public RecordReader openFile(LookaheadBuffer input, List<FieldPath> fields) {
        return input.peek(0) == LookaheadBuffer.EOF ? () -> null : new ContainerFileReader(input);
    }

    @Override
    public FileLayout getExportLayout(byte @Nullable [] layoutHeader) {
        return ContainerFileLayout.of(layoutHeader);
    }

    @Override
    public byte[] encodeExportRecord(Event event) {
        return ContainerFileLayout.of(event.headers.get(RecordHeaders.LAYOUT))
                .encodeRecord(copyValueWithSchemaId(event));
    }

    @Override
    public Map<String, String> getFingerprint() {
        return Map.of("format", "avro");
    }
}
