package io.eventd.core.stored;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.journal.RetractionRule;

record StoredRetractionRule(
        @JsonProperty("metric") String metric,
        @JsonProperty("generation") int generation,
        @JsonProperty("scope") Scope scope,
        @JsonProperty("bound") long bound,
        @JsonProperty("writtenSince") long minTimestamp) {
    static StoredRetractionRule from(RetractionRule rule) {
        return new StoredRetractionRule(
                rule.metric(), rule.generation(), Scope.from(rule.scope()), rule.bound(), rule.minTimestamp());
    }

    RetractionRule toDomain() {
        return new RetractionRule(metric, generation, scope.toDomain(), bound, minTimestamp);
    }

    enum Scope {
        @JsonProperty("OPEN")
        OPEN,
        @JsonProperty("STARTING_AFTER")
        STARTING_AFTER,
        @JsonProperty("PUBLISHED_AFTER")
        PUBLISHED_AFTER;

        static Scope from(RetractionRule.Scope scope) {
            return switch (scope) {
                case OPEN -> OPEN;
                case STARTING_AFTER -> STARTING_AFTER;
                case PUBLISHED_AFTER -> PUBLISHED_AFTER;
            };
        }

        RetractionRule.Scope toDomain() {
            return switch (this) {
                case OPEN -> RetractionRule.Scope.OPEN;
                case STARTING_AFTER -> RetractionRule.Scope.STARTING_AFTER;
                case PUBLISHED_AFTER -> RetractionRule.Scope.PUBLISHED_AFTER;
            };
        }
    }
}
