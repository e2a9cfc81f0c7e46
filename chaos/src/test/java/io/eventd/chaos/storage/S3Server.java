package io.eventd.chaos.storage;

import io.eventd.embedded.ChildProcess;
import io.eventd.embedded.ExecutableLocator;
import io.eventd.embedded.Ports;
import io.eventd.testing.Waits;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** SeaweedFS on loopback, with one bucket that requires credentials. */
public final class S3Server implements AutoCloseable {
    public static final String BUCKET_URI = "s3://state";
    public static final String ACCESS_KEY = "test-access-key-id";
    public static final String SECRET_KEY = "test-secret-access-key";
    /** Maven copies it there for the slow tests. */
    public static final Path PLUGIN_JAR =
            Path.of("target/s3/flink-s3-fs-native.jar").toAbsolutePath();
    /** Keeps an AWS client from asking the instance metadata service for a region or credentials. */
    public static final Map<String, String> CLIENT_ENVIRONMENT = Map.of("AWS_EC2_METADATA_DISABLED", "true");

    private final int port = Ports.allocateFreePort();
    private final ChildProcess process;

    public S3Server(Path directory) throws IOException {
        Path program = ExecutableLocator.findOnPath("weed")
                .orElseThrow(() -> new IllegalStateException("This test needs SeaweedFS: weed is not on the PATH."));
        Path identities = Files.writeString(
                Files.createDirectories(directory).resolve("identities.json"), """
                {"identities": [{"name": "test", "actions": ["Admin"],
                  "credentials": [{"accessKey": "%s", "secretKey": "%s"}]}]}
                """.formatted(ACCESS_KEY, SECRET_KEY));
        int filerPort = Ports.allocateFreePort();
        List<String> command = new ArrayList<>(List.of(
                program.toString(),
                "-logtostderr",
                "server",
                "-dir=" + directory,
                "-ip=" + Ports.LOOPBACK,
                "-ip.bind=" + Ports.LOOPBACK,
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=64",
                "-filer.port=" + filerPort,
                "-s3",
                "-s3.config=" + identities,
                "-s3.port=" + port,
                "-s3.port.iceberg=0"));
        for (String option : List.of(
                "master.port",
                "master.port.grpc",
                "volume.port",
                "volume.port.grpc",
                "filer.port.grpc",
                "s3.port.grpc")) {
            command.add("-" + option + "=" + Ports.allocateFreePort());
        }
        process = ChildProcess.start(command, directory.resolve("server.log"));
        // An upload through the filer creates the bucket, and shows that a volume is writable.
        Waits.createWait()
                .ignoreExceptionsInstanceOf(IOException.class)
                .until(() -> sendRequest("PUT", filerPort, "/buckets/state/probe") == HttpURLConnection.HTTP_CREATED
                        && sendRequest("GET", port, "/state") == HttpURLConnection.HTTP_FORBIDDEN);
    }

    private static int sendRequest(String method, int port, String path) throws IOException {
        var connection = (HttpURLConnection) URI.create("http://" + Ports.LOOPBACK + ":" + port + path)
                .toURL()
                .openConnection(Proxy.NO_PROXY);
        connection.setRequestMethod(method);
        if (method.equals("PUT")) {
            connection.setDoOutput(true);
            connection.getOutputStream().write(0);
        }
        return connection.getResponseCode();
    }

    /** Returns the Flink options that put a pipeline's state in the bucket. */
    public Map<String, String> getFlinkOptions() {
        return Map.of(
                "execution.checkpointing.dir",
                BUCKET_URI + "/eventd",
                "s3.endpoint",
                "http://" + Ports.LOOPBACK + ":" + port,
                "s3.region",
                "us-east-1",
                "s3.path-style-access",
                "true",
                "s3.access-key",
                ACCESS_KEY,
                "s3.secret-key",
                SECRET_KEY);
    }

    @Override
    public void close() {
        process.kill();
    }
}
