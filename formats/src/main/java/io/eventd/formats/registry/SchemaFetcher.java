package io.eventd.formats.registry;

import io.eventd.core.RetriableException;
import io.eventd.core.http.EndpointClient;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The blocking calls of Confluent's REST API. Anything but a definite response is a {@link RetriableException}, as in
 * {@link RegistryHttpClient}. Thread-safe.
 */
final class SchemaFetcher {
    static final int MAX_REFERENCES = 500;

    private static final String NOT_A_REGISTRY = "its response is not that of a schema registry; check registry.url";

    private final RegistryHttpClient http;

    SchemaFetcher(RegistryHttpClient http) {
        this.http = http;
    }

    /**
     * Returns empty if the server reports no such id, which {@link #verifyHasSchemas} must corroborate.
     *
     * @throws RejectedException if the schema's references exceed a limit
     */
    Optional<RegisteredSchema> fetchSchema(SchemaId id) {
        RegistryHttpClient.Response response = http.get(getPath(id));
        // A registry that predates GUIDs has no such route, and therefore sends no error code of its own.
        return id instanceof SchemaId.Guid && !response.isFound() ? Optional.empty() : resolveSchema(response);
    }

    Optional<RegisteredSchema> fetchLatestSchema(String subject) {
        return resolveSchema(http.get(getVersionPath(subject, "latest")));
    }

    /**
     * Fails unless the server is a registry with schemas. An empty one is new, or has not loaded its storage yet.
     *
     * @param knownId an id that was resolved before. It spares the list of subjects, which may be large or forbidden
     */
    void verifyHasSchemas(@Nullable SchemaId knownId) {
        if (knownId != null && http.get(getPath(knownId)).body().has("schema")) {
            return;
        }
        JsonNode subjects = http.get("/subjects").body();
        if (!subjects.isArray()) {
            throw new RetriableException(NOT_A_REGISTRY);
        }
        if (subjects.isEmpty()) {
            throw new RetriableException("it has no schemas at all; check registry.url");
        }
    }

    private static String getPath(SchemaId id) {
        return switch (id) {
            case SchemaId.Numeric(int value) -> "/schemas/ids/" + value;
            case SchemaId.Guid(UUID value) -> "/schemas/guids/" + value;
        };
    }

    private static String getVersionPath(String subject, String version) {
        return "/subjects/" + RegistryHttpClient.encodePathSegment(subject) + "/versions/" + version;
    }

    private Optional<RegisteredSchema> resolveSchema(RegistryHttpClient.Response response) {
        JsonNode body = response.body();
        if (!response.isFound() && body.path("error_code").asInt(0) / 100 == 404) {
            return Optional.empty();
        }
        String text = getText(body, "schema");
        ReferenceResolver references = new ReferenceResolver();
        references.addReferences(body);
        return Optional.of(new RegisteredSchema(
                body.path("schemaType").stringValueOpt().orElse("AVRO"),
                text,
                Collections.unmodifiableMap(references.textByName)));
    }

    private static String getText(JsonNode object, String name) {
        return object.path(name).stringValueOpt().orElseThrow(() -> new RetriableException(NOT_A_REGISTRY));
    }

    private final class ReferenceResolver {
        private final Map<String, String> textByName = new LinkedHashMap<>();
        private final Set<String> visitedNames = new HashSet<>();
        private long totalLength;

        void addReferences(JsonNode schema) {
            for (JsonNode reference : schema.path("references")) {
                String name = getText(reference, "name");
                if (visitedNames.add(name)) {
                    JsonNode referenced = fetchReference(reference);
                    String text = getText(referenced, "schema");
                    totalLength += text.length();
                    checkLimits();
                    addReferences(referenced);
                    textByName.put(name, text);
                }
            }
        }

        private JsonNode fetchReference(JsonNode reference) {
            int version = reference.path("version").asInt(-1);
            String path = getVersionPath(getText(reference, "subject"), version < 0 ? "latest" : "" + version);
            RegistryHttpClient.Response response = http.get(path + "?deleted=true");
            if (!response.isFound()) {
                throw new RetriableException("it lacks the referenced schema " + path);
            }
            return response.body();
        }

        private void checkLimits() {
            if (visitedNames.size() > MAX_REFERENCES || totalLength > EndpointClient.MAX_RESPONSE_BYTES) {
                throw new RejectedException(
                        RejectionReason.TOO_LARGE,
                        "the schema references more than " + MAX_REFERENCES + " schemas, or more than "
                                + (EndpointClient.MAX_RESPONSE_BYTES >> 20) + " MiB of them");
            }
        }
    }
}
