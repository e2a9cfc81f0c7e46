package io.eventd.cli;

import io.eventd.audit.Auditor;
import io.eventd.audit.report.AuditReport;
import io.eventd.audit.scope.AuditOptions;
import io.eventd.cli.terminal.DisplayFormats;
import io.eventd.cli.terminal.ProgressIndicator;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.config.Pipeline;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "audit", description = "Recompute from the input, and compare with the results and Redis.")
final class AuditCommand implements Callable<Integer> {
    @Mixin
    private RunningPipeline running;

    @Option(
            names = "--from",
            paramLabel = "TIME",
            description = "Only windows that start at or after this time, such as 2024-01-01T10:00.")
    private @Nullable String from;

    @Option(names = "--to", paramLabel = "TIME", description = "Only windows that start before this time.")
    private @Nullable String to;

    @Option(
            names = "--wait",
            paramLabel = "DURATION",
            description = "The timeout for a lagging projector to catch up. Default: 30s.")
    private @Nullable Duration projectorTimeout;

    @Override
    public Integer call() {
        AuditOptions options = createOptions(findCommonZone(running.read()));
        AuditReport report;
        try (ProgressIndicator progress = ProgressIndicator.ofItems("Recomputing", ProgressIndicator.UNKNOWN_TOTAL)) {
            report = Auditor.audit(running.resolveKafkaAndRedis(), options.withProgressListener(progress::setProgress));
        }
        report.toString().lines().map(DisplayFormats::escapeControlCharacters).forEach(Terminal::printLine);
        return report.passed() ? 0 : 1;
    }

    /** Returns UTC if the sources have different zones. */
    private static ZoneId findCommonZone(Pipeline pipeline) {
        List<ZoneId> zones = pipeline.sources().stream()
                .map(source -> source.time().zone().normalized())
                .distinct()
                .toList();
        return zones.size() == 1 ? zones.getFirst() : ZoneOffset.UTC;
    }

    private AuditOptions createOptions(ZoneId zone) {
        AuditOptions options = AuditOptions.defaults();
        if (from != null) {
            options = options.withFrom(Instant.ofEpochMilli(ArgumentParsers.parseTime("--from", from, zone)));
        }
        if (to != null) {
            options = options.withTo(Instant.ofEpochMilli(ArgumentParsers.parseTime("--to", to, zone)));
        }
        if (options.fromMillis() >= options.toMillis()) {
            throw new UsageException("--from must be before --to.");
        }
        return projectorTimeout == null ? options : options.withTimeout(projectorTimeout);
    }
}
