package io.eventd.cli;

import io.eventd.aggregator.launch.JobFailureListener;
import io.eventd.cli.service.ResourceScope;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.config.Pipeline;
import io.eventd.dashboard.HttpServer;
import io.eventd.dashboard.monitor.Monitor;
import io.eventd.dashboard.monitor.ServiceRole;
import io.eventd.embedded.Ports;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The bind address of a service's Prometheus and health endpoints. */
final class MetricsOptions {
    @Option(
            names = "--metrics-port",
            paramLabel = "N",
            converter = ArgumentParsers.PortConverter.class,
            description = "Serve /metrics and /healthz on this port; 0 selects a free port.")
    private @Nullable Integer port;

    @Option(
            names = "--metrics-host",
            paramLabel = "HOST",
            description = "The address to serve them on. Default: ${DEFAULT-VALUE}.")
    private String host = Ports.LOOPBACK;

    /** Returns the monitor behind the endpoints, or empty if {@code --metrics-port} is not set. */
    Optional<Monitor> startServer(ResourceScope scope, ServiceRole role) {
        if (port == null) {
            return Optional.empty();
        }
        Monitor monitor = scope.register(new Monitor(role));
        HttpServer server = scope.register(HttpServer.startMonitoring(host, port, monitor));
        Terminal.printInfo("Serving /metrics and /healthz at http://" + host + ":" + server.port());
        return Optional.of(monitor);
    }

    /** Serves an aggregator's endpoints if {@code --metrics-port} is set. Its job reports to the returned listener. */
    JobFailureListener startAggregatorServer(ResourceScope scope, Pipeline pipeline) {
        Optional<Monitor> monitor = startServer(scope, ServiceRole.AGGREGATOR);
        monitor.ifPresent(started -> started.startPolling(pipeline));
        return monitor.isPresent() ? monitor.get()::recordJobFailure : JobFailureListener.NONE;
    }
}
