package io.eventd.core.pipelinefile;

import io.eventd.core.config.RegistrySettings;
import io.eventd.core.config.SchemaSettings;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** Parses a source's {@code registry}, {@code schema} and {@code message}. No message quotes a registry setting. */
final class SchemaConfigParser {
    static final List<String> REGISTRY_SETTINGS = List.of("url", "username", "password", "token", "tls");

    private SchemaConfigParser() {}

    static SchemaSettings parseAvro(ConfigNode source) {
        return parse(source, SchemaFileReader::readAvro);
    }

    static SchemaSettings parseProtobuf(ConfigNode source) {
        ConfigNode message = source.get("message");
        if (source.get("registry").isPresent()) {
            message.rejectIfPresent("cannot be combined with registry, where each record names its message type");
        } else if (!source.get("schema").isPresent()) {
            source.get("format").reportError("protobuf requires registry, or a .proto file in schema");
        }
        return parse(
                source,
                file -> SchemaFileReader.readProtobuf(file, message.getText().orElse(null)));
    }

    private static SchemaSettings parse(ConfigNode source, Function<Path, SchemaSettings> fileReader) {
        ConfigNode schema = source.get("schema");
        if (source.get("registry").isPresent()) {
            schema.rejectIfPresent("cannot be combined with registry, which supplies the schema of each record");
            return new SchemaSettings.Registry(parseRegistry(source.get("registry")));
        }
        if (schema.isPresent()) {
            schema.requireValue("schema: order.avsc");
        }
        return schema.parsePathWith(fileReader).orElse(new SchemaSettings.None());
    }

    private static RegistrySettings parseRegistry(ConfigNode registry) {
        registry.rejectUnknownKeys(REGISTRY_SETTINGS);
        String url = registry.get("url")
                .requireValue("url: http://localhost:8081")
                .parseWith(SchemaConfigParser::parseUrl)
                .orElse("");
        HttpConfigParser.Credentials credentials = HttpConfigParser.parseCredentials(registry);
        return new RegistrySettings(
                url,
                credentials.username(),
                credentials.password(),
                credentials.token(),
                HttpConfigParser.parseTls(registry.get("tls")));
    }

    private static String parseUrl(String text) {
        if (HttpConfigParser.parseUrl(text).getRawUserInfo() != null) {
            throw new IllegalArgumentException("contains credentials; move them to username and password");
        }
        return HttpConfigParser.parseBaseUrl(text).toString();
    }
}
