package io.eventd.cli;

import io.eventd.cli.service.ResourceScope;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.EventdException;
import io.eventd.dashboard.BindConfig;
import io.eventd.dashboard.Dashboard;
import io.eventd.dashboard.monitor.Monitor;
import io.eventd.dashboard.monitor.ServiceRole;
import io.eventd.embedded.Ports;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The dashboard's bind address. */
final class DashboardOptions {
    private static final int DEFAULT_PORT = 8080;

    @Option(
            names = "--port",
            paramLabel = "N",
            converter = ArgumentParsers.PortConverter.class,
            description = "The port of the dashboard, its API, /metrics and /healthz; 0 selects a free port. Default: "
                    + DEFAULT_PORT + ", or a free port if that is in use.")
    private @Nullable Integer port;

    @Option(
            names = "--host",
            paramLabel = "HOST",
            description =
                    "The address to listen on. A non-loopback address requires EVENTD_TOKEN. Default: ${DEFAULT-VALUE}.")
    private String host = Ports.LOOPBACK;

    Dashboard startDashboard(ResourceScope scope, ServiceRole role) {
        BindConfig bindConfig = createBindConfig();
        Dashboard dashboard = scope.register(startWithPortFallback(bindConfig, scope.register(new Monitor(role))));
        Terminal.printInfo(
                "Dashboard: " + dashboard.url() + (bindConfig.token() == null ? "" : "?token=$EVENTD_TOKEN"));
        return dashboard;
    }

    private BindConfig createBindConfig() {
        String token = System.getenv().getOrDefault("EVENTD_TOKEN", "").strip();
        try {
            return new BindConfig(host, port == null ? DEFAULT_PORT : port, token.isEmpty() ? null : token);
        } catch (EventdException e) {
            throw new UsageException(String.valueOf(e.getMessage()));
        }
    }

    private Dashboard startWithPortFallback(BindConfig bindConfig, Monitor monitor) {
        try {
            return Dashboard.start(bindConfig, monitor);
        } catch (EventdException portInUse) {
            if (port != null) {
                throw portInUse;
            }
            return Dashboard.start(bindConfig.withPort(0), monitor);
        }
    }
}
