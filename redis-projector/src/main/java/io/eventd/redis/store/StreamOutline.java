package io.eventd.redis.store;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.eventd.core.config.StreamConfig;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A stream of the running pipeline, for a client that draws it.
 *
 * @param steps such as {@code lookup product}, in the order in which they run
 */
public record StreamOutline(
        @JsonProperty("name") String name,
        @JsonProperty("inputs") List<Input> inputs,
        @JsonProperty("steps") List<String> steps) {
    /** A source or stream, with the step that reads it. That is null if it is listed in {@code from}. */
    public record Input(
            @JsonProperty("name") String name,
            @JsonProperty("step") @Nullable String step) {}

    static StreamOutline of(StreamConfig stream) {
        List<Input> inputs = new ArrayList<>();
        List<String> steps = new ArrayList<>();
        stream.from().forEach(name -> inputs.add(new Input(name, null)));
        if (stream.unnest() != null) {
            steps.add("unnest " + stream.unnest().name());
        }
        for (StreamConfig.Lookup lookup : stream.lookups()) {
            steps.add("lookup " + lookup.alias());
            inputs.add(new Input(lookup.table(), steps.getLast()));
        }
        for (StreamConfig.Join join : stream.joins()) {
            steps.add("join " + join.alias());
            join.from().forEach(name -> inputs.add(new Input(name, steps.getLast())));
        }
        if (stream.sequence() != null) {
            steps.add("sequence");
        }
        if (stream.where() != null) {
            steps.add("where " + stream.where());
        }
        return new StreamOutline(stream.name(), inputs, steps);
    }
}
