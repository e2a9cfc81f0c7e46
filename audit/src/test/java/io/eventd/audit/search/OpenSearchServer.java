package io.eventd.audit.search;

import static io.eventd.testing.Waits.createWait;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.RetriableException;
import io.eventd.core.config.HttpSettings;
import io.eventd.core.config.TlsSettings;
import io.eventd.core.http.EndpointClient;
import io.eventd.embedded.ChildProcess;
import io.eventd.embedded.ExecutableLocator;
import io.eventd.embedded.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import tools.jackson.databind.JsonNode;

/** A real single-node OpenSearch on loopback. It runs from a copy of the installation, with only the modules that are needed. */
final class OpenSearchServer implements AutoCloseable {
    /** OpenSearch refuses to run as root. */
    private static final boolean RUNS_AS_ROOT = System.getProperty("user.name").equals("root");

    private static final int NOBODY_ID = 65_534;

    private final int port = Ports.allocateFreePort();
    private final EndpointClient client =
            new EndpointClient(new HttpSettings(getUrl(), Map.of(), TlsSettings.DEFAULT), Duration.ofSeconds(30));
    private final ChildProcess process;

    /** @param home an empty directory whose parents every user may enter */
    OpenSearchServer(Path home) throws IOException {
        Path installation = ExecutableLocator.findOnPath("opensearch")
                .orElseThrow(
                        () -> new IllegalStateException("This test needs OpenSearch: opensearch is not on the PATH."))
                .toRealPath()
                .resolve("../..")
                .normalize();
        for (String part : List.of("bin", "lib", "agent", "config", "modules/transport-netty4", "modules/reindex")) {
            FileUtils.copyDirectory(
                    installation.resolve(part).toFile(), home.resolve(part).toFile());
        }
        Files.createDirectories(home.resolve("plugins"));
        Files.createDirectories(home.resolve("logs"));
        List<String> command = new ArrayList<>();
        if (RUNS_AS_ROOT) {
            for (Path directory : List.of(home, home.resolve("config"), home.resolve("logs"))) {
                Files.setAttribute(directory, "unix:uid", NOBODY_ID);
            }
            command.addAll(List.of("setpriv", "--reuid=" + NOBODY_ID, "--regid=" + NOBODY_ID, "--clear-groups"));
        }
        command.addAll(List.of(
                home.resolve("bin/opensearch").toString(),
                "-Ediscovery.type=single-node",
                "-Enetwork.host=" + Ports.LOOPBACK,
                "-Ehttp.port=" + port,
                "-Etransport.port=" + Ports.allocateFreePort(),
                "-Ecluster.routing.allocation.disk.threshold_enabled=false"));
        Map<String, String> environment = Map.of(
                "OPENSEARCH_HOME", home.toString(),
                "OPENSEARCH_PATH_CONF", home.resolve("config").toString(),
                "OPENSEARCH_TMPDIR", home.resolve("logs").toString(),
                "OPENSEARCH_JAVA_HOME", System.getProperty("java.home"),
                "OPENSEARCH_JAVA_OPTS", "-Xms512m -Xmx512m -XX:TieredStopAtLevel=1");
        process = ChildProcess.start(command, environment, home.resolve("logs/console.log"));
        createWait()
                .ignoreExceptionsInstanceOf(RetriableException.class)
                .failFast(() ->
                        assertThat(process.isAlive()).as(process::readLogTail).isTrue())
                .until(() -> client.sendJson("GET", "/_cluster/health", "").isSuccessful());
    }

    String getUrl() {
        return "http://" + Ports.LOOPBACK + ":" + port;
    }

    EndpointClient getClient() {
        return client;
    }

    JsonNode sendRequest(String method, String path, String json) {
        EndpointClient.Response response = client.sendJson(method, path, json);
        assertThat(response.isSuccessful())
                .as("%s %s: %s", method, path, response.body())
                .isTrue();
        return response.body();
    }

    @Override
    public void close() {
        client.close();
        process.kill();
    }
}
