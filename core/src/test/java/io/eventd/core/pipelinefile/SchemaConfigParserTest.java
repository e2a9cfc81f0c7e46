package io.eventd.core.pipelinefile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.config.RegistrySettings;
import io.eventd.core.config.SchemaSettings;
import io.eventd.core.config.SourceConfig;
import io.eventd.core.config.TlsSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaConfigParserTest {
    @TempDir
    Path directory;

    @Test
    void parsesRegistrySettings() throws IOException {
        SourceConfig source = readSource("""
                format: avro, registry: {url: "https://registry/apis/", username: u, password: "${SECRET}", tls: {truststore: ca.pem}}""");

        var tls = new TlsSettings(directory.resolve("ca.pem").toString(), null, null, null);
        assertThat(source.findRegistry())
                .contains(new RegistrySettings("https://registry/apis", "u", "hunter2", null, tls));
        assertThat(source.toString()).doesNotContain("hunter2");
    }

    @Test
    void readsProtobufImportsFromTheSourceRoot() throws IOException {
        String order = "import \"shop/money.proto\"; import \"google/protobuf/timestamp.proto\";";
        String money = "import public 'currency.proto';";
        String currency = "import \"shop/money.proto\";";
        Path shop = Files.createDirectories(directory.resolve("protos/shop"));
        Files.writeString(shop.resolve("order.proto"), order);
        Files.writeString(shop.resolve("money.proto"), money);
        Files.writeString(shop.resolve("currency.proto"), currency);

        var texts = Map.of("order.proto", order, "shop/money.proto", money, "currency.proto", currency);
        assertThat(readSource("format: protobuf, schema: protos/shop/order.proto, message: shop.Order")
                        .format())
                .isEqualTo(
                        new SourceConfig.Format.Protobuf(new SchemaSettings.Files(texts, "order.proto", "shop.Order")));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '~', textBlock = """
            format: protobuf                                                   => requires registry, or a .proto file
            format: protobuff, schema: a.proto                                 => did you mean protobuf?
            format: avro, schema: none.avsc                                    => no such file
            format: avro, message: Order                                       => requires format: protobuf
            format: avro, nulls: [NA]                                          => requires format: json or csv
            registry: {url: 'http://a'}                                        => JSON with the registry's wire prefix
            format: avro, registry: {url: 'http://a'}, schema: a.avsc          => cannot be combined with registry
            format: avro, registry: {username: u}                              => url: is missing
            format: avro, registry: 'http://u:hunter2@a'                       => expected a mapping
            format: avro, registry: {url: 'http://u:hunter2@a'}                => move them to username and password
            format: avro, registry: {url: 'a hunter2'}                         => http:// or https://
            format: avro, registry: {url: 'http://a', password: hunter2}       => requires username
            format: avro, registry: {url: 'http://a', token: Bearer hunter2}   => without the word Bearer
            format: avro, registry: {url: 'http://a', tls: {keystore-password: hunter2}} => requires keystore
            """)
    void reportsOneErrorWithoutSecrets(String settings, String message) {
        assertThatThrownBy(() -> readSource(settings))
                .isInstanceOf(PipelineFileException.class)
                .message()
                .hasLineCount(1)
                .contains(message)
                .doesNotContain("hunter2");
    }

    private SourceConfig readSource(String settings) throws IOException {
        Path file = Files.writeString(
                directory.resolve("p.yaml"),
                "name: p\nsource: {topics: t, " + settings + "}\nmetrics: {m: {values: {n: count(*)}}}");
        return PipelineFile.read(file, Map.of("SECRET", "hunter2")).sources().getFirst();
    }
}
