package io.eventd.projector.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.Pipeline;
import io.eventd.core.config.TargetConfig;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.result.MetricRecord;
import io.eventd.projector.delivery.Delivery;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class BodyFormatterTest {
    private static final Pipeline PIPELINE = PipelineFile.parse("""
            name: shop
            source: {topics: [orders]}
            metrics: {m: {by: [user.name, "regexp_replace(url, 'a', ':id')"], window: 1m, values: {due: sum(total)}}}
            targets:
              chat:
                type: webhook
                url: http://localhost/hook
                body:
                  text: "{{by.user_name}} owes {{ payload.due }} at {{time}}"
                  fields: ["{{payload.due}}", "{{by.regexp_replace_url_a_id}}", 1.50, "2", false]
                resolved-body: '{"state": "{{pipeline}} {{status}}", "due": "{{payload.due}}"}'
            """, "p.yaml", Map.of());

    @Test
    void keepsUserTextAsText() {
        assertThat(formatBody("\",\"x\"%3A\"{{id}}$1\\\n:%null", "{\"due\":12345678901234567890.5}"))
                .isEqualTo("""
                {"text":"\\",\\"x\\":\\"{{id}}$1\\\\\\n owes 12345678901234567890.5 at 1970-01-01T00:01:00Z",\
                "fields":[12345678901234567890.5,null,1.50,"2",false]}""");
    }

    @Test
    void usesResolvedBodyForRetraction() {
        assertThat(formatBody("a:b", null)).isEqualTo("{\"state\":\"shop resolved\",\"due\":null}");
    }

    private static String formatBody(String group, @Nullable String payload) {
        String dimension = PIPELINE.metrics().getFirst().dimension();
        byte[] json = new MetricRecord("m", dimension, group, 60_000L, 120_000L, true, 1, 1, payload).toJson();
        BodyFormatter formatter = new BodyFormatter(
                PIPELINE, (TargetConfig.Webhook) PIPELINE.targets().getFirst().destination());
        return new String(
                formatter.formatBody(new Delivery(new ConsumerRecord<>("t", 0, 0, new byte[1], json))), UTF_8);
    }
}
