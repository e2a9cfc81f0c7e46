package io.eventd.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;

/** The resource {@code demo.yaml}. */
public final class DemoPipeline {
    public static final String FILE_NAME = "demo.yaml";

    static final String ORDERS_TOPIC = "eventd-cleaned";
    static final String ASSETS_TOPIC = "assets";

    private DemoPipeline() {}

    /** The text includes {@code alertUrl}, so that other commands can read the file without an environment variable. */
    public static String readYaml(String alertUrl) throws IOException {
        try (InputStream in = Objects.requireNonNull(DemoPipeline.class.getResourceAsStream(FILE_NAME))) {
            return new String(in.readAllBytes(), UTF_8).replace("${ALERT_URL}", alertUrl);
        }
    }
}
