package io.eventd.audit.search;

import io.eventd.core.RetriableException;
import io.eventd.core.config.HttpSettings;
import io.eventd.core.http.EndpointClient;
import java.time.Duration;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** Reads all documents of an index with the scroll API, which gives a consistent snapshot. */
final class IndexScanner implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private final EndpointClient client;
    private final String index;

    IndexScanner(HttpSettings settings, String index) {
        client = new EndpointClient(settings, TIMEOUT);
        this.index = index;
    }

    /** A missing index has no documents. */
    void scanDocuments(int pageSize, Consumer<JsonNode> hitConsumer) {
        EndpointClient.Response refresh = client.sendJson("POST", "/" + index + "/_refresh", "");
        if (refresh.status() == 404) {
            return;
        }
        requireCompleteResponse(refresh);
        String query = "{\"size\": " + pageSize + ", \"sort\": [\"_doc\"], \"version\": true}";
        JsonNode page = requireCompleteResponse(client.sendJson("POST", "/" + index + "/_search?scroll=1m", query));
        while (!page.at("/hits/hits").isEmpty()) {
            page.at("/hits/hits").forEach(hitConsumer);
            page = requireCompleteResponse(client.sendJson("POST", "/_search/scroll?scroll=1m", formatScrollId(page)));
        }
        client.sendJson("DELETE", "/_search/scroll", formatScrollId(page));
    }

    private static String formatScrollId(JsonNode page) {
        return "{\"scroll_id\": " + page.path("_scroll_id") + "}";
    }

    private static JsonNode requireCompleteResponse(EndpointClient.Response response) {
        if (!response.isSuccessful()) {
            throw new RetriableException(response.describeStatus("url", "the target's credentials and permissions"));
        }
        if (response.body().at("/_shards/failed").asInt(-1) != 0) {
            throw new RetriableException("some of its shards did not respond");
        }
        return response.body();
    }

    @Override
    public void close() {
        client.close();
    }
}
