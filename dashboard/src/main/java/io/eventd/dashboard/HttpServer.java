package io.eventd.dashboard;

import io.eventd.core.FatalException;
import io.eventd.dashboard.monitor.Monitor;
import io.eventd.dashboard.query.JsonMappers;
import io.javalin.Javalin;
import io.javalin.compression.CompressionStrategy;
import io.javalin.config.JavalinConfig;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HandlerType;
import io.javalin.util.JavalinException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/** The HTTP server of every service. It serves {@code /metrics} and {@code /healthz}; {@link Dashboard} adds routes. */
public final class HttpServer implements AutoCloseable {
    static final List<HandlerType> READ_METHODS = List.of(HandlerType.GET, HandlerType.HEAD);

    private static final String TEXT_CONTENT_TYPE = "text/plain; charset=utf-8";
    private static final int MIN_THREADS = 4;
    private static final int MAX_REQUEST_THREADS = 50;

    private final Javalin javalin;

    private HttpServer(Javalin javalin) {
        this.javalin = javalin;
    }

    /**
     * Serves only {@code /metrics} and {@code /healthz}, without authentication and for any method, since some load
     * balancers probe with OPTIONS.
     *
     * @param port 0 selects a free port
     */
    public static HttpServer startMonitoring(String host, int port, Monitor monitor) {
        return start(host, port, "--metrics-port or --metrics-host", 0, config -> {
            config.router.ignoreTrailingSlashes = false;
            addRoutes(config, HandlerType.values(), createMonitorRoutes(monitor));
            config.routes.error(404, request -> sendText(request, "Only /metrics and /healthz are served."));
        });
    }

    /**
     * Starts a server with the routes that {@code routeConfigurer} adds.
     *
     * @param optionNames the command-line options that set {@code host} and {@code port}, for the error message
     * @param streamThreadCount the number of additional threads for responses that stay open
     */
    static HttpServer start(
            String host, int port, String optionNames, int streamThreadCount, Consumer<JavalinConfig> routeConfigurer) {
        Javalin javalin = Javalin.create(config -> {
            config.startup.showJavalinBanner = false;
            config.startup.showOldJavalinVersionWarning = false;
            config.startup.startupWatcherEnabled = false;
            config.http.prefer405over404 = true;
            config.http.compressionStrategy = CompressionStrategy.NONE;
            config.jetty.threadPool = new QueuedThreadPool(MAX_REQUEST_THREADS + streamThreadCount, MIN_THREADS);
            routeConfigurer.accept(config);
        });
        try {
            return new HttpServer(javalin.start(host, port));
        } catch (JavalinException e) {
            throw new FatalException(
                    "Cannot listen on " + host + ":" + port + ": the port is in use, or the address is not local."
                            + " Choose another " + optionNames + ".",
                    e);
        }
    }

    static Map<String, Handler> createMonitorRoutes(Monitor monitor) {
        return Map.of(
                "/metrics",
                request -> request.contentType(Monitor.METRICS_CONTENT_TYPE).result(monitor.scrapeMetrics()),
                "/healthz",
                request -> {
                    Optional<String> failure = monitor.findHealthFailure();
                    sendText(request.status(failure.isEmpty() ? 200 : 503), monitor.formatHealth(failure.orElse("ok")));
                });
    }

    static void addRoutes(JavalinConfig config, List<HandlerType> methods, Map<String, Handler> handlersByPath) {
        for (HandlerType method : methods) {
            if (method.isHttpMethod()) {
                handlersByPath.forEach((path, handler) -> config.routes.addHttpHandler(method, path, handler));
            }
        }
    }

    static void sendJson(Context request, Object body) {
        request.contentType("application/json").result(JsonMappers.EXACT.writeValueAsBytes(body));
    }

    private static void sendText(Context request, String line) {
        request.contentType(TEXT_CONTENT_TYPE).result(line + "\n");
    }

    public int port() {
        return javalin.port();
    }

    @Override
    public void close() {
        javalin.stop();
    }
}
