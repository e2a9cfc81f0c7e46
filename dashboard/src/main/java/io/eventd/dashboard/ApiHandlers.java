package io.eventd.dashboard;

import io.eventd.core.config.Metric;
import io.eventd.core.config.Pipeline;
import io.eventd.dashboard.deadletter.DeadLetterService;
import io.eventd.dashboard.deadletter.ResolutionReader;
import io.eventd.dashboard.live.MetricsResponse;
import io.eventd.dashboard.live.SseBroadcaster;
import io.eventd.dashboard.live.ViewWarmer;
import io.eventd.dashboard.query.CsvExporter;
import io.eventd.dashboard.query.HttpStatusException;
import io.eventd.dashboard.query.JsonMappers;
import io.eventd.dashboard.query.LabeledRow;
import io.eventd.dashboard.query.QueryParameters;
import io.eventd.dashboard.query.ResultPage;
import io.eventd.dashboard.query.ResultPageReader;
import io.eventd.dashboard.query.ResultQuery;
import io.eventd.dashboard.query.ResultRepository;
import io.eventd.dashboard.status.PipelineGraphBuilder;
import io.eventd.dashboard.status.StatusReader;
import io.eventd.dashboard.status.StatusResponse;
import io.eventd.dashboard.view.GroupSuggestions;
import io.eventd.dashboard.view.MetricStore;
import io.eventd.dashboard.view.SeriesReader;
import io.eventd.dashboard.view.TableQuery;
import io.eventd.dashboard.view.TableReader;
import io.javalin.http.Context;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import tools.jackson.databind.node.ObjectNode;

/** Answers the API requests for one pipeline. Thread-safe. */
final class ApiHandlers implements AutoCloseable {
    /** A table or an export can hold the sort keys of one scan in memory. Further requests wait. */
    private static final int MAX_CONCURRENT_SCANS = 2;

    private static final long SCAN_WAIT_TIMEOUT_SECONDS = 10;
    private static final Pattern MALFORMED_ESCAPE = Pattern.compile("%(?!\\p{XDigit}{2})");

    private final ResultRepository repository;
    private final StatusReader statusReader;
    private final SseBroadcaster broadcaster;
    private final DeadLetterService deadLetters;
    private final ViewWarmer warmer;
    private final Semaphore tablePermits = new Semaphore(MAX_CONCURRENT_SCANS, true);

    /** Separate, because an export holds its permit for as long as its client takes to read it. */
    private final Semaphore exportPermits = new Semaphore(MAX_CONCURRENT_SCANS, true);

    ApiHandlers(Pipeline pipeline, ResolutionReader resolutionReader) {
        repository = new ResultRepository(pipeline);
        statusReader = new StatusReader(repository);
        broadcaster = new SseBroadcaster(repository, statusReader);
        deadLetters = new DeadLetterService(pipeline, resolutionReader);
        warmer = new ViewWarmer(repository);
    }

    ResultRepository getRepository() {
        return repository;
    }

    int countStreamClients() {
        return broadcaster.clientCount();
    }

    void serveDefinitions(Context request) {
        HttpServer.sendJson(request, MetricsResponse.read(repository));
    }

    void serveStatus(Context request) {
        StatusResponse status = statusReader.readStatus();
        if (status.hasReadFailed()) {
            ObjectNode body = JsonMappers.EXACT.valueToTree(status);
            HttpServer.sendJson(request.status(503), body.put("error", status.problem()));
        } else {
            HttpServer.sendJson(request, status);
        }
    }

    void servePipelineGraph(Context request) {
        HttpServer.sendJson(
                request,
                PipelineGraphBuilder.buildGraph(
                        repository.readReport(), repository.pipeline().targets()));
    }

    void serveLatestDeadLetters(Context request) {
        HttpServer.sendJson(request, repository.listLatestDeadLetters());
    }

    void serveDeadLetterPage(Context request) throws InterruptedException {
        HttpServer.sendJson(request, deadLetters.readPage(parseParameters(request, DeadLetterService.PARAMETER_NAMES)));
    }

    void serveDeadLetter(Context request) throws InterruptedException {
        HttpServer.sendJson(request, deadLetters.readDeadLetter(request.pathParam("id")));
    }

    void serveResults(Context request) throws IOException {
        MetricStore store = openStore(request);
        QueryParameters parameters = parseParameters(request, ResultQuery.PARAMETER_NAMES);
        ResultPage page =
                ResultPageReader.read(repository, ResultQuery.parse(store.metric(), store.zone(), parameters));
        if (page.nextPageToken() != null) {
            String otherParameters =
                    Objects.requireNonNullElse(request.queryString(), "").replaceAll("(^|&)page=[^&]*", "");
            String next = "?page=" + page.nextPageToken()
                    + ("&" + otherParameters).replaceAll("&+", "&").replaceFirst("&$", "");
            request.header("Link", "<" + next + ">; rel=\"next\"");
        }
        if (parameters.isCsv()) {
            sendCsv(
                    request,
                    store,
                    parameters,
                    action -> page.results()
                            .forEach(result ->
                                    LabeledRow.listRows(store.metric(), result).forEach(action)));
        } else {
            HttpServer.sendJson(request, page);
        }
    }

    void serveTable(Context request) throws IOException, InterruptedException {
        MetricStore store = openStore(request);
        QueryParameters parameters = parseParameters(request, TableQuery.PARAMETER_NAMES);
        TableQuery query = TableQuery.parse(store, parameters);
        Semaphore permits = parameters.isCsv() ? exportPermits : tablePermits;
        if (!permits.tryAcquire(SCAN_WAIT_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
            throw new HttpStatusException(
                    503, "The dashboard is busy with " + MAX_CONCURRENT_SCANS + " other tables. Try again.");
        }
        try {
            TableReader reader = new TableReader(store, query);
            if (parameters.isCsv()) {
                sendCsv(request, store, parameters, reader::forEachRow);
            } else {
                HttpServer.sendJson(request, reader.readTable());
            }
        } finally {
            permits.release();
        }
    }

    void serveSeries(Context request) throws IOException {
        MetricStore store = openStore(request);
        QueryParameters parameters = parseParameters(request, SeriesReader.PARAMETER_NAMES);
        SeriesReader reader = SeriesReader.of(store, parameters);
        if (parameters.isCsv()) {
            sendCsv(request, store, parameters, reader::forEachRow);
        } else {
            HttpServer.sendJson(request, reader.readSeries());
        }
    }

    void serveGroupSuggestions(Context request) {
        HttpServer.sendJson(
                request,
                GroupSuggestions.read(openStore(request), parseParameters(request, GroupSuggestions.PARAMETER_NAMES)));
    }

    void serveStream(Context request) throws InterruptedException {
        request.contentType("text/event-stream; charset=utf-8").header("X-Accel-Buffering", "no");
        try {
            broadcaster.serveClient(request.res().getOutputStream());
        } catch (IOException ignored) {
            // The client disconnected, or the server closed the connection after its idle timeout.
        }
    }

    private MetricStore openStore(Context request) {
        ResultRepository.Catalog catalog = repository.getRecentCatalog();
        Metric metric = catalog.getMetric(request.pathParam("metric"));
        return new MetricStore(repository, metric, catalog.getZone(metric));
    }

    /** Javalin omits a value that it cannot decode, and the client would take that group for one without a result. */
    private static QueryParameters parseParameters(Context request, List<String> knownNames) {
        for (String parameter : Objects.toString(request.queryString(), "").split("&", -1)) {
            if (MALFORMED_ESCAPE.matcher(parameter).find()) {
                throw HttpStatusException.ofInvalidParameter(
                        parameter.split("=", 2)[0], "must have its reserved characters percent-encoded.");
            }
        }
        return new QueryParameters(request.queryParamMap(), knownNames);
    }

    /** If it fails after a part has been sent, it aborts the connection, so that no client takes that part for the whole. */
    private static void sendCsv(
            Context request, MetricStore store, QueryParameters parameters, Consumer<Consumer<LabeledRow>> rowSource)
            throws IOException {
        ZoneId zone = parameters.getZone(store.zone());
        request.contentType("text/csv; charset=utf-8")
                .header(
                        "Content-Disposition",
                        "attachment; filename=\"" + store.metric().name() + ".csv\"");
        try {
            CsvExporter exporter =
                    new CsvExporter(store.metric(), zone, request.res().getOutputStream());
            rowSource.accept(exporter::writeRow);
            exporter.finishOutput();
        } catch (RuntimeException e) {
            if (!request.res().isCommitted()) {
                request.res().resetBuffer();
                request.removeHeader("Content-Disposition");
                throw e;
            }
            ServletContextRequest.getServletContextRequest(request.req())
                    .getServletChannel()
                    .abort(e);
        }
    }

    void closeStreams() {
        broadcaster.close();
    }

    @Override
    public void close() {
        warmer.close();
        repository.close();
        deadLetters.close();
    }
}
