package io.eventd.cli;

import io.eventd.cli.inspect.StatusFormatter;
import io.eventd.cli.inspect.StatusReader;
import io.eventd.cli.terminal.Terminal;
import io.eventd.core.FatalException;
import io.eventd.core.config.Pipeline;
import io.eventd.core.plan.PipelinePlan;
import io.eventd.kafka.status.PipelineStatus;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import tools.jackson.databind.json.JsonMapper;

@Command(name = "status", description = "Show lag, stream times, event counts, and what holds back the watermark.")
final class StatusCommand implements Runnable {
    @Mixin
    private RunningPipeline running;

    @Option(names = "--json", description = "Print one JSON object.")
    private boolean json;

    @Override
    public void run() {
        Pipeline pipeline = running.resolveKafkaAndRedis();
        PipelineStatus status = StatusReader.readStatus(pipeline);
        if (json) {
            Terminal.printJson(JsonMapper.shared().writeValueAsBytes(status));
        } else {
            StatusFormatter.formatStatus(status, PipelinePlan.of(pipeline)).forEach(Terminal::printLine);
        }
        Terminal.flush();
        String redisError = status.redis().error();
        if (redisError != null) {
            throw new FatalException(redisError);
        }
    }
}
