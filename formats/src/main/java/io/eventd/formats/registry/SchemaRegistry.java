package io.eventd.formats.registry;

import java.util.Optional;

/** Resolves schemas. Thread-safe. */
public interface SchemaRegistry {
    /**
     * Returns a schema without blocking. Callers cache what they compile from it.
     *
     * @throws io.eventd.core.event.SchemaPendingException until the registry has given a definite response
     * @throws io.eventd.core.result.RejectedException if the registry does not know the id. Callers must not cache
     *     this, because the id may be registered later
     */
    RegisteredSchema getSchema(SchemaId id);

    /**
     * Blocks for the latest version of a subject. Returns empty if there is no such subject.
     *
     * @throws io.eventd.core.EventdException if the registry is unavailable or refuses the request
     */
    Optional<RegisteredSchema> fetchLatestSchema(String subject);
}
