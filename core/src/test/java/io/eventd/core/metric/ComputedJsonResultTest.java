package io.eventd.core.metric;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.config.Pipeline;
import io.eventd.core.expression.EventScope;
import io.eventd.core.expression.ExpressionCompiler;
import io.eventd.core.pipelinefile.PipelineFile;
import io.eventd.core.value.Value;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ComputedJsonResultTest {
    @Test
    void arrayAboveResultSizeBoundIsNull() {
        Pipeline pipeline = PipelineFile.parse("""
                name: t
                source: {topics: t}
                metrics:
                  m:
                    values:
                      small: split(last(s), ',')
                      large: split(last(s) || last(s) || last(s), ',')
                """, "t.yaml", Map.of());
        var time = pipeline.sources().getFirst().time();
        CompiledMetric metric = CompiledMetric.compile(
                pipeline.metrics().getFirst(), new ExpressionCompiler(new EventScope(), time), time);

        metric.computeResult(List.of(new Value().setText(",".repeat(4000))), ByteReader.of(new byte[0]));

        assertThat(metric.getValue(0).kind()).isEqualTo(Value.Kind.JSON);
        assertThat(metric.getValue(1).isNull()).isTrue();
    }
}
