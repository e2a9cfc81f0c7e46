package io.eventd.cli;

import java.util.List;
import java.util.Locale;

/** Prints eventd's log as plain lines. Flink, Kafka and Lettuce log only if {@code EVENTD_LOG} is set. */
final class Logging {
    /** Flink exits after logging an error through one of these, so that message is the only record of the cause. */
    private static final List<String> FATAL_ERROR_LOGGERS = List.of(
            "org.apache.flink.runtime.taskexecutor.TaskManagerRunner",
            "org.apache.flink.runtime.entrypoint.ClusterEntrypoint",
            "org.apache.flink.util.FatalExitExceptionHandler");

    private Logging() {}

    /** Must precede the first use of a logger. A service logs at INFO level, with timestamps. */
    static void configure(boolean isService) {
        String level = System.getenv().getOrDefault("EVENTD_LOG", "").toLowerCase(Locale.ROOT);
        boolean verbose = !level.isEmpty();
        setDefault("defaultLogLevel", verbose ? level : "off");
        setDefault("log.io.eventd", verbose ? level : isService ? "info" : "warn");
        if (level.equals("debug") || level.equals("trace")) {
            // Below INFO, Lettuce logs the commands that it sends, including the password.
            setDefault("log.io.lettuce", "info");
            // The AWS SDK and its HTTP client log each request's Authorization header.
            setDefault("log.org.apache.flink.fs.s3native.shaded", "info");
        }
        for (String logger : FATAL_ERROR_LOGGERS) {
            setDefault("log." + logger, verbose ? level : "error");
        }
        // Jetty's debug log contains whole requests, including the dashboard's token.
        setDefault("log.org.eclipse.jetty", verbose ? "warn" : "off");
        // kafka-clients 4.2.2 warns whenever a consumer queries the end offset of an unassigned partition.
        setDefault("log.org.apache.kafka.clients.consumer.internals.OffsetFetcherUtils", verbose ? "error" : "off");
        setDefault("showThreadName", verbose);
        setDefault("showLogName", verbose);
        setDefault("showDateTime", verbose || isService);
        setDefault("dateTimeFormat", verbose ? "yyyy-MM-dd'T'HH:mm:ss.SSSXXX" : "yyyy-MM-dd'T'HH:mm:ssXXX");
    }

    private static void setDefault(String setting, Object value) {
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger." + setting, value.toString());
    }
}
