package io.eventd.projector.search;

import io.eventd.core.RetriableException;
import io.eventd.core.http.EndpointClient;
import io.eventd.projector.delivery.ErrorResponseException;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/**
 * Creates and inspects the index. Documents are written through an alias, which disappears with the index. A bulk request
 * to the index itself would recreate a deleted one with guessed mappings. Thread-safe.
 */
final class IndexManager {
    private static final int FORMAT = 1;

    /** Otherwise every write would be rejected once a copy of the index had the alias too. */
    private static final String ALIAS_SETTINGS = "{\"is_write_index\": true}";

    private final EndpointClient client;
    private final String name;
    private final String alias;

    IndexManager(EndpointClient client, String name) {
        this.client = client;
        this.name = name;
        alias = name + ".writer";
    }

    String getBulkPath() {
        return "/" + alias + "/_bulk?require_alias=true&filter_path=items.*.status,items.*.error.type";
    }

    /**
     * Creates the index, or adopts an empty one, and returns its UUID.
     *
     * @param topicIdFetcher identifies the results topics, whose offsets the versions of the documents are
     */
    String prepareIndex(Supplier<String> topicIdFetcher) {
        EndpointClient.Response response = client.sendJson("GET", "/" + name, "");
        String topicIds = topicIdFetcher.get();
        String mappings = formatMappings(topicIds);
        if (response.status() == 404) {
            createIndex(mappings);
            response = client.sendJson("GET", "/" + name, "");
        }
        JsonNode index = requireSuccess(response).path(name);
        if (getUuid(index).isEmpty()) {
            throw new RetriableException("index names an alias or a data stream, or url is not a search server");
        }
        JsonNode owner = index.at("/mappings/_meta/eventd");
        if (owner.isMissingNode() && isEmpty()) {
            requireSuccess(client.sendJson("PUT", "/" + name + "/_mapping", mappings));
        } else if (owner.path("format").asInt(0) != FORMAT
                || !owner.path("topicIds").asString("").equals(topicIds)) {
            throw new RetriableException("its index has documents from another application or pipeline, or from"
                    + " topics that were deleted since; delete the index, or set another index");
        }
        if (!index.path("aliases").has(alias)) {
            requireSuccess(client.sendJson("PUT", "/" + name + "/_alias/" + alias, ALIAS_SETTINGS));
        }
        return getUuid(index);
    }

    /** A field's type follows from the object that it is in, so no value can conflict with an earlier one. */
    private static String formatMappings(String topicIds) {
        return """
            {"dynamic": false, "date_detection": false,
             "_meta": {"eventd": {"format": %d, "topicIds": "%s"}},
             "dynamic_templates": [
               {"by": {"path_match": "by.*", "mapping": {"type": "keyword"}}},
               {"numbers": {"path_match": "numbers.*", "mapping": {"type": "double", "ignore_malformed": true}}},
               {"texts": {"path_match": "texts.*", "mapping": {"type": "keyword", "ignore_above": 8191}}}],
             "properties": {
               "@timestamp": {"type": "date"},
               "metric": {"type": "keyword"},
               "dimension": {"type": "keyword", "ignore_above": 8191},
               "dimensionValue": {"type": "keyword"},
               "windowStart": {"type": "date"},
               "windowEnd": {"type": "date"},
               "closed": {"type": "boolean"},
               "generation": {"type": "integer"},
               "events": {"type": "long"},
               "retracted": {"type": "boolean"},
               "expiresAt": {"type": "date"},
               "payload": {"type": "object", "enabled": false},
               "by": {"type": "object", "dynamic": true},
               "numbers": {"type": "object", "dynamic": true},
               "texts": {"type": "object", "dynamic": true}}}
            """.formatted(FORMAT, topicIds);
    }

    private void createIndex(String mappings) {
        EndpointClient.Response response = client.sendJson(
                "PUT",
                "/" + name,
                "{\"aliases\": {\"" + alias + "\": " + ALIAS_SETTINGS + "}, \"mappings\": " + mappings + "}");
        if (!getErrorType(response.body()).equals("resource_already_exists_exception")) {
            requireSuccess(response);
        }
    }

    private boolean isEmpty() {
        return requireSuccess(client.sendJson("GET", "/" + name + "/_count", ""))
                        .path("count")
                        .asLong(-1)
                == 0;
    }

    /** Returns an empty string if the index does not exist. */
    String fetchUuid() {
        EndpointClient.Response response = client.sendJson("GET", "/" + name + "/_settings/index.uuid", "");
        return response.status() == 404 ? "" : getUuid(requireSuccess(response).path(name));
    }

    private static String getUuid(JsonNode index) {
        return index.at("/settings/index/uuid").asString("");
    }

    /** Returns the number of documents deleted. */
    long deleteExpiredMarkers(int maxCount) {
        EndpointClient.Response response = client.sendJson(
                "POST",
                "/" + alias + "/_delete_by_query?conflicts=proceed&ignore_unavailable=true&max_docs=" + maxCount,
                "{\"query\": {\"range\": {\"expiresAt\": {\"lt\": \"now\"}}}}");
        return requireSuccess(response).path("deleted").asLong(0);
    }

    /** Returns the body. */
    static JsonNode requireSuccess(EndpointClient.Response response) {
        if (!response.isSuccessful()) {
            throw new ErrorResponseException(
                    response, response.body().has("error") ? " (" + getErrorType(response.body()) + ")" : "");
        }
        return response.body();
    }

    /** The reason that accompanies the type is never reported, because it may quote a user name or a document. */
    static String getErrorType(JsonNode responseOrItem) {
        String type = responseOrItem.at("/error/type").asString("");
        return type.matches("[a-z_]{1,80}_exception") ? type : "an unknown error";
    }
}
