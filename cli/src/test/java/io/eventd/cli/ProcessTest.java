package io.eventd.cli;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The base class of tests that start real processes. Each test method gets its own installation. */
abstract class ProcessTest {
    static final String DEFAULT_PIPELINE =
            Installation.EXAMPLES.resolve("eventd.yaml").toString();

    Installation eventd;

    @BeforeEach
    void install(@TempDir Path root) throws IOException {
        eventd = new Installation(root);
    }

    @AfterEach
    void stopProcesses() {
        eventd.close();
    }
}
