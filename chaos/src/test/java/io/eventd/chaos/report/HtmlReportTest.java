package io.eventd.chaos.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.chaos.invariant.ProgressSample;
import io.eventd.chaos.invariant.Violation;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class HtmlReportTest {
    @Test
    void positionsFaultsOnTimelineAndEscapesUserText() {
        ChaosResult result = new ChaosResult(
                "shop",
                42,
                10,
                0,
                List.of(new InjectedFault("kill-redis", 2000, "SIGKILL", OptionalLong.of(1500), 2000, 0)),
                List.of(),
                List.of(new ProgressSample(1000, 0, 0), new ProgressSample(5000, 8, 3)),
                3,
                1,
                List.of(new Violation(3000, Violation.Kind.BACKWARDS, "shop:metrics:m:total:<script>", "{}")),
                0,
                4,
                Optional.empty());

        assertThat(HtmlReport.render(result))
                .contains("FAILED", "seed 42", "left:25.00%;width:50.00%", "1.5 s", "&lt;script&gt;")
                .doesNotContain("<script", "http", "src=");
    }
}
