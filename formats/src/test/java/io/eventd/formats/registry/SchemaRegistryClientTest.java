package io.eventd.formats.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import com.sun.net.httpserver.HttpsServer;
import io.eventd.core.config.RegistrySettings;
import io.eventd.core.config.TlsSettings;
import io.eventd.core.event.SchemaPendingException;
import io.eventd.core.http.EndpointClient;
import io.eventd.core.http.TlsContexts;
import io.eventd.core.result.RejectedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.net.ssl.SSLParameters;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class SchemaRegistryClientTest {
    private static final SchemaId ID = new SchemaId.Numeric(7);
    private static final String ID_TARGET = "/schemas/ids/7";

    private final AtomicLong clockMillis = new AtomicLong();
    private StubRegistry stub;
    private SchemaRegistryClient client;

    @BeforeEach
    void startStub() throws IOException {
        stub = new StubRegistry();
        client = createClient("user", "secret", null, 0);
    }

    @AfterEach
    void stopStub() {
        stub.close();
    }

    @Test
    void fetchesSchemaOnceWithBasicAuthentication() {
        stub.setResponse(ID_TARGET, "{'schema':'text'}");
        assertThat(resolve(ID)).isEqualTo("AVRO text {}");
        assertThat(resolve(ID)).isEqualTo("AVRO text {}");
        assertThat(stub.requestTargets).containsExactly(ID_TARGET);
        assertThat(stub.lastAuthorization).isEqualTo("Basic dXNlcjpzZWNyZXQ=");
    }

    @Test
    void fetchesGuidWithBearerToken() {
        client = createClient(null, null, "token", 0);
        UUID guid = new UUID(1, 2);
        stub.setResponse("/schemas/guids/" + guid, "{'schema':'text','schemaType':'PROTOBUF','references':null}");
        assertThat(resolve(new SchemaId.Guid(guid))).isEqualTo("PROTOBUF text {}");
        assertThat(stub.lastAuthorization).isEqualTo("Bearer token");
    }

    @Test
    void resolvesReferencesInDependencyOrder() {
        String referenceToA = "{'name':'a','subject':'x/a b?','version':2}";
        String referenceToB = "{'name':'b','subject':'b','version':1}";
        stub.setResponse(ID_TARGET, "{'schema':'main','references':[" + referenceToA + "," + referenceToB + "]}");
        stub.setResponse(
                "/subjects/x%2Fa%20b%3F/versions/2?deleted=true", "{'schema':'A','references':[" + referenceToB + "]}");
        assertThat(resolve(ID)).endsWith("it lacks the referenced schema /subjects/b/versions/1");
        stub.setResponse("/subjects/b/versions/1?deleted=true", "{'schema':'B','references':[" + referenceToA + "]}");
        assertThat(resolveAfterRecovery(ID)).isEqualTo("AVRO main {b=B, a=A}");
    }

    @Test
    void rejectsSchemaWithTooManyReferences() {
        String references = IntStream.rangeClosed(0, SchemaFetcher.MAX_REFERENCES)
                .mapToObj("{'name':'n%d','subject':'s','version':1}"::formatted)
                .collect(Collectors.joining(","));
        stub.setResponse(ID_TARGET, "{'schema':'main','references':[" + references + "]}");
        stub.setResponse("/subjects/s/versions/1?deleted=true", "{'schema':'S'}");
        assertThat(resolve(ID)).startsWith("too-large: the schema references more than 500 schemas");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            500 | {"error_code":50001} | it responds with HTTP 500
            429 | busy | it responds with HTTP 429
            401 | user:secret | it refuses access (HTTP 401)
            403 | {"error_code":40301} | it refuses access (HTTP 403)
            302 | moved | it redirects (HTTP 302)
            404 | <html> | is not that of a schema registry
            404 | {"error_code":404} | is not that of a schema registry
            404 | {"error_code":40403} | is not that of a schema registry
            200 | <html> | is not that of a schema registry
            """)
    void waitsWithoutRejectingUntilServerRecovers(int status, String body, String expectedReason) {
        stub.defaultResponse = new StubRegistry.Response(status, body);
        assertThat(resolve(ID))
                .startsWith("waits for schema id 7")
                .contains(expectedReason)
                .doesNotContain("secret");
        assertThat(stub.requestTargets).doesNotContain("/redirected");
        stub.setResponse(ID_TARGET, "{'schema':'text'}");
        assertThat(resolveAfterRecovery(ID)).isEqualTo("AVRO text {}");
    }

    @Test
    void waitsIfRegistryIsEmpty() {
        stub.setResponse("/subjects", "[]");
        assertThat(resolve(ID)).endsWith("it has no schemas at all; check registry.url");
    }

    @Test
    void waitsIfResponseIsTooLarge() {
        stub.setResponse(ID_TARGET, " ".repeat(EndpointClient.MAX_RESPONSE_BYTES + 1));
        assertThat(resolve(ID)).endsWith("its response is larger than 16 MiB");
    }

    @Test
    void waitsIfRegistryIsUnreachable() {
        stub.close();
        assertThat(resolve(ID)).endsWith("it is unreachable");
        assertThatThrownBy(() -> client.fetchLatestSchema("s")).hasMessageEndingWith("it is unreachable.");
    }

    @Test
    void rejectsUnknownIdUntilItIsRegistered() {
        stub.setResponse("/subjects", "['s']");
        assertThat(resolve(ID)).isEqualTo("unknown-schema: the registry has no schema id 7");
        assertThat(stub.requestTargets).containsExactly(ID_TARGET, "/subjects", ID_TARGET);
        stub.setResponse(ID_TARGET, "{'schema':'text'}");
        clockMillis.addAndGet(1000);
        assertThat(resolve(ID)).isEqualTo("AVRO text {}");
    }

    @Test
    void acceptsIdThatReplicaReceivesDuringDelay() {
        client = createClient(null, null, null, 1000);
        stub.setResponse("/subjects", "['s']");
        assertThatThrownBy(() -> client.getSchema(ID)).isInstanceOf(SchemaPendingException.class);
        stub.firstRequest.join();
        stub.setResponse(ID_TARGET, "{'schema':'text'}");
        assertThat(resolve(ID)).isEqualTo("AVRO text {}");
    }

    @Test
    void delaysOnlyPlausibleIdsInFlood() {
        UnknownIdPolicy policy = new UnknownIdPolicy(null, 2000, clockMillis::get);
        SchemaId distantId = new SchemaId.Numeric(123_456_789);
        policy.recordKnown(ID);
        for (int count = 0; count < 5; count++) {
            assertThat(policy.getConfirmationDelayMillis(distantId)).isEqualTo(2000);
            policy.recordUnknown();
        }
        assertThat(policy.getConfirmationDelayMillis(distantId)).isZero();
        assertThat(policy.getConfirmationDelayMillis(new SchemaId.Numeric(8))).isEqualTo(2000);
        clockMillis.addAndGet(61_000);
        assertThat(policy.getConfirmationDelayMillis(distantId)).isEqualTo(2000);
    }

    @Test
    void boundsCacheOfDistinctIds() {
        stub.defaultResponse = new StubRegistry.Response(200, "{\"schema\":\"" + "x".repeat(3 << 20) + "\"}");
        for (int id = 0; id < 8; id++) {
            assertThat(resolve(new SchemaId.Numeric(id))).startsWith("AVRO");
        }
        assertThat(client.getCachedIdCount()).isEqualTo(5);
    }

    @Test
    void fetchesLatestSchemaOfSubject() {
        stub.setResponse("/subjects/orders-value/versions/latest", "{'schema':'text'}");
        assertThat(client.fetchLatestSchema("orders-value"))
                .map(RegisteredSchema::text)
                .hasValue("text");
        assertThat(client.fetchLatestSchema("other-value")).isEmpty();
    }

    @Test
    void usesTruststoreAndClientCertificate(@TempDir Path directory) throws Exception {
        String keystore = directory.resolve("key.p12").toString();
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        List<String> command = new ArrayList<>(List.of(keytool, "-keystore", keystore));
        command.addAll(List.of(
                "-genkeypair -alias key -keyalg EC -dname CN=test -ext san=ip:127.0.0.1 -storepass secret".split(" ")));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
        byte[] certificate = KeyStore.getInstance(Path.of(keystore).toFile(), "secret".toCharArray())
                .getCertificate("key")
                .getEncoded();
        String pemFile = Files.writeString(
                        directory.resolve("ca.pem"),
                        "-----BEGIN CERTIFICATE-----\n"
                                + Base64.getMimeEncoder().encodeToString(certificate) + "\n-----END CERTIFICATE-----\n")
                .toString();
        HttpsServer server = HttpsServer.create();
        server.setHttpsConfigurator(
                new HttpsConfigurator(
                        TlsContexts.createContext(new TlsSettings(keystore, "secret", keystore, "secret"))) {
                    @Override
                    public void configure(HttpsParameters parameters) {
                        SSLParameters sslParameters = getSSLContext().getDefaultSSLParameters();
                        sslParameters.setNeedClientAuth(true);
                        parameters.setSSLParameters(sslParameters);
                    }
                });
        stub.close();
        stub = new StubRegistry(server);
        stub.setResponse(ID_TARGET, "{'schema':'text'}");

        assertThat(resolveOverTls(TlsSettings.DEFAULT)).contains("the TLS connection failed");
        assertThat(resolveOverTls(new TlsSettings(pemFile, null, null, null))).startsWith("waits");
        assertThat(resolveOverTls(new TlsSettings(pemFile, null, keystore, "wrong")))
                .contains("cannot be loaded");
        assertThat(resolveOverTls(new TlsSettings(pemFile, null, keystore, "secret")))
                .isEqualTo("AVRO text {}");
    }

    private SchemaRegistryClient createClient(
            String username, String password, String token, long replicationDelayMillis) {
        var settings = new RegistrySettings(
                "http://127.0.0.1:" + stub.getPort(), username, password, token, TlsSettings.DEFAULT);
        return new SchemaRegistryClient(settings, replicationDelayMillis, clockMillis::get);
    }

    private String resolveOverTls(TlsSettings tls) {
        client = new SchemaRegistryClient(
                new RegistrySettings("https://127.0.0.1:" + stub.getPort(), null, null, null, tls),
                0,
                clockMillis::get);
        return resolve(ID);
    }

    /** Skips the attempt that may have started before the recovery. */
    private String resolveAfterRecovery(SchemaId id) {
        while (true) {
            try {
                client.getSchema(id);
                return resolve(id);
            } catch (SchemaPendingException pending) {
                pending.retrySignal().join();
            }
        }
    }

    /** Returns the schema, the rejection or the first failure, as text. */
    private String resolve(SchemaId id) {
        while (true) {
            try {
                RegisteredSchema schema = client.getSchema(id);
                return schema.type() + " " + schema.text() + " " + schema.textByReferenceName();
            } catch (RejectedException rejection) {
                return rejection.reason().label() + ": " + rejection.detail();
            } catch (SchemaPendingException pending) {
                if (pending.lookupFailed()) {
                    return "waits for " + pending.getMessage();
                }
                pending.retrySignal().join();
            }
        }
    }
}
