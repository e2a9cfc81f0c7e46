package io.eventd.chaos.debezium;

import static io.eventd.testing.Waits.createWait;

import io.eventd.embedded.ChildProcess;
import io.eventd.embedded.ExecutableLocator;
import io.eventd.embedded.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A real PostgreSQL server on loopback, with logical replication. */
public final class PostgresServer implements AutoCloseable {
    static final String USER = "postgres";
    static final String DATABASE = "postgres";
    private static final Path DEBIAN_INSTALLATIONS = Path.of("/usr/lib/postgresql");

    /** PostgreSQL refuses to run as root. */
    private static final boolean RUNS_AS_ROOT = System.getProperty("user.name").equals("root");

    private static final int NOBODY_ID = 65_534;

    private final int port = Ports.allocateFreePort();
    private final ChildProcess process;

    /** @param dataDirectory an empty directory whose parents every user may enter */
    public PostgresServer(Path dataDirectory, Path logFile) throws IOException {
        Path programDirectory = findProgramDirectory();
        if (RUNS_AS_ROOT) {
            Files.setAttribute(dataDirectory, "unix:uid", NOBODY_ID);
        }
        ChildProcess initdb = startProgram(
                programDirectory.resolve("initdb"),
                List.of("-D", dataDirectory.toString(), "-U", USER, "-A", "trust", "-E", "UTF8", "--no-locale", "-N"),
                logFile);
        if (initdb.onExit().join() != 0) {
            throw new IllegalStateException("initdb failed:\n" + initdb.readLogTail());
        }
        process = startProgram(
                programDirectory.resolve("postgres"),
                List.of(
                        "-D",
                        dataDirectory.toString(),
                        "--port=" + port,
                        "--listen_addresses=" + Ports.LOOPBACK,
                        "--unix_socket_directories=",
                        "--wal_level=logical",
                        "--fsync=off"),
                logFile);
        createWait()
                .ignoreExceptionsInstanceOf(SQLException.class)
                .failFast(() -> !process.isAlive())
                .untilAsserted(() -> openConnection().close());
    }

    private static Path findProgramDirectory() throws IOException {
        Optional<Path> onPath = ExecutableLocator.findOnPath("initdb").map(Path::getParent);
        if (onPath.isPresent()) {
            return onPath.get();
        }
        try (Stream<Path> versions =
                Files.isDirectory(DEBIAN_INSTALLATIONS) ? Files.list(DEBIAN_INSTALLATIONS) : Stream.empty()) {
            return versions.max(Comparator.naturalOrder())
                    .orElseThrow(() ->
                            new IllegalStateException("This test needs PostgreSQL: initdb is not on the PATH or in "
                                    + DEBIAN_INSTALLATIONS + "."))
                    .resolve("bin");
        }
    }

    private static ChildProcess startProgram(Path program, List<String> arguments, Path logFile) {
        List<String> command = new ArrayList<>();
        if (RUNS_AS_ROOT) {
            command.addAll(List.of("setpriv", "--reuid=" + NOBODY_ID, "--regid=" + NOBODY_ID, "--clear-groups"));
        }
        command.add(program.toString());
        command.addAll(arguments);
        return ChildProcess.start(command, logFile);
    }

    int getPort() {
        return port;
    }

    public Connection openConnection() throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://" + Ports.LOOPBACK + ":" + port + "/" + DATABASE, USER, "");
    }

    @Override
    public void close() {
        process.close();
    }
}
