package io.eventd.cli.destroy;

import java.util.List;
import java.util.Optional;

/** What a pipeline has stored in one system. After an interrupted deletion, a new instance finds the remainder. */
public interface OwnedResources {
    /** Returns lines for the user; none if there is nothing to delete. */
    List<String> describeResources();

    /** Returns a value that a running pipeline changes at least once per checkpoint, or empty if there is none. */
    Optional<String> readHeartbeat();

    void deleteResources();
}
