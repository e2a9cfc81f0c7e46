package io.eventd.cli.demo;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.eventd.core.result.MetricRecord;
import io.eventd.embedded.Ports;
import java.io.IOException;

/** The endpoint of the demo's webhook target, on loopback. It keeps a description of the last alert. */
public final class AlertReceiver implements AutoCloseable {
    private final HttpServer server;
    private volatile String lastAlert = "none yet";

    public AlertReceiver() throws IOException {
        server = HttpServer.create(Ports.toLoopbackAddress(0), 0, "/alerts", this::receiveAlert);
        server.start();
    }

    public String getUrl() {
        return "http://" + Ports.LOOPBACK + ":" + server.getAddress().getPort() + "/alerts";
    }

    String getLastAlert() {
        return lastAlert;
    }

    private void receiveAlert(HttpExchange exchange) throws IOException {
        try (exchange) {
            MetricRecord result = MetricRecord.parse(exchange.getRequestBody().readAllBytes());
            lastAlert = result.metric() + " of " + result.dimensionValue()
                    + (result.payload() == null ? " is resolved" : ": " + result.payload());
            exchange.sendResponseHeaders(204, -1);
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
