package io.eventd.cli;

import io.eventd.cli.service.InProcessServices;
import io.eventd.cli.service.ResourceScope;
import io.eventd.core.config.Pipeline;
import io.eventd.dashboard.monitor.ServiceRole;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "dashboard", description = "Run only the dashboard: the page and the read API, from Redis.")
final class DashboardCommand implements Runnable {
    @Mixin
    private RunningPipeline running;

    @Mixin
    private DashboardOptions dashboard;

    @Override
    public void run() {
        Pipeline pipeline = running.resolveRedis();
        try (ResourceScope scope = ResourceScope.forService()) {
            InProcessServices.attachDashboard(dashboard.startDashboard(scope, ServiceRole.DASHBOARD), pipeline);
            scope.awaitFailure();
        }
    }
}
