package io.eventd.dashboard;

import io.eventd.core.EventdException;
import io.eventd.core.config.Pipeline;
import io.eventd.dashboard.deadletter.ResolutionReader;
import io.eventd.dashboard.live.SseBroadcaster;
import io.eventd.dashboard.monitor.Monitor;
import io.eventd.dashboard.prometheus.PrometheusEndpoint;
import io.eventd.dashboard.query.HttpStatusException;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.micrometer.core.instrument.Gauge;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Serves the page and the API. It listens at once, and returns 503 for data until a pipeline is attached. */
public final class Dashboard implements AutoCloseable {
    /** Enough for a URL with the greatest number of groups, at about 120 bytes each. */
    private static final int MAX_REQUEST_HEADER_BYTES = 128 << 10;

    private final BindConfig bindConfig;
    private final Monitor monitor;
    private final HttpServer server;
    private volatile @Nullable ApiHandlers api;

    private Dashboard(BindConfig bindConfig, Monitor monitor) {
        this.bindConfig = bindConfig;
        this.monitor = monitor;
        server = HttpServer.start(
                bindConfig.host(),
                bindConfig.port(),
                "--port or --host",
                SseBroadcaster.MAX_CLIENTS,
                this::configureRoutes);
    }

    /** Starts listening. {@code monitor} supplies {@code /metrics} and {@code /healthz}. */
    public static Dashboard start(BindConfig bindConfig, Monitor monitor) {
        return new Dashboard(bindConfig, monitor);
    }

    /** Starts serving {@code pipeline}, and starts the monitor's polling. Call it once. The dashboard closes {@code resolutionReader}. */
    public void attachPipeline(Pipeline pipeline, ResolutionReader resolutionReader) {
        ApiHandlers handlers = new ApiHandlers(pipeline, resolutionReader);
        api = handlers;
        monitor.startPolling(pipeline);
        Gauge.builder("eventd.dashboard.viewers", handlers::countStreamClients)
                .description("Clients of /api/stream")
                .register(monitor.registry());
    }

    public Monitor monitor() {
        return monitor;
    }

    public String url() {
        return bindConfig.withPort(server.port()).toString();
    }

    private void configureRoutes(JavalinConfig config) {
        config.jetty.modifyHttpConfiguration(http -> http.setRequestHeaderSize(MAX_REQUEST_HEADER_BYTES));
        new AuthenticationFilter(bindConfig.token()).addRoutes(config);
        Map<String, Handler> routes = new LinkedHashMap<>(StaticResources.createRoutes());
        routes.putAll(HttpServer.createMonitorRoutes(monitor));
        routes.put("/api/status", request -> requireApi().serveStatus(request));
        routes.put(
                "/api/prometheus",
                request -> PrometheusEndpoint.serveScrape(request, requireApi().getRepository()));
        routes.put("/api/pipeline", request -> requireApi().servePipelineGraph(request));
        routes.put("/api/metrics", request -> requireApi().serveDefinitions(request));
        routes.put("/api/metrics/{metric}", request -> requireApi().serveResults(request));
        routes.put("/api/metrics/{metric}/table", request -> requireApi().serveTable(request));
        routes.put("/api/metrics/{metric}/series", request -> requireApi().serveSeries(request));
        routes.put("/api/metrics/{metric}/groups", request -> requireApi().serveGroupSuggestions(request));
        routes.put("/api/dead-letters", request -> requireApi().serveLatestDeadLetters(request));
        routes.put("/api/dead-letters/list", request -> requireApi().serveDeadLetterPage(request));
        routes.put("/api/dead-letters/{id}", request -> requireApi().serveDeadLetter(request));
        HttpServer.addRoutes(config, HttpServer.READ_METHODS, routes);
        config.routes.get("/api/stream", request -> requireApi().serveStream(request));
        config.routes.exception(
                HttpStatusException.class, (failure, request) -> sendError(request, failure.statusCode(), failure));
        config.routes.exception(EventdException.class, (failure, request) -> sendError(request, 503, failure));
    }

    private static void sendError(Context request, int statusCode, Exception failure) {
        String message = String.valueOf(failure.getMessage());
        HttpServer.sendJson(
                request.status(statusCode),
                statusCode == 401 ? Map.of("error", message, "state", "signed-out") : Map.of("error", message));
    }

    private ApiHandlers requireApi() {
        return Optional.ofNullable(api).orElseThrow(() -> new HttpStatusException(503, "Redis is starting."));
    }

    @Override
    public void close() {
        Optional<ApiHandlers> attached = Optional.ofNullable(api);
        attached.ifPresent(ApiHandlers::closeStreams);
        server.close();
        attached.ifPresent(ApiHandlers::close);
    }
}
