package io.eventd.bench.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.expression.ScalarFunctions;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class FunctionCostBenchmarkTest {
    @Test
    void reportsEveryFunctionThatNeedsNoModel() throws IOException {
        String report = FunctionCostBenchmark.measure(FunctionCostBenchmark.readExpressions(), 20, 1);

        assertThat(ScalarFunctions.names())
                .filteredOn(name -> !report.contains("`" + name + "("))
                .containsExactly("predict");
    }

    @Test
    void rejectsExpressionThatIsAlwaysNull() {
        assertThatThrownBy(() -> FunctionCostBenchmark.measure(List.of("lower(misspelled)"), 20, 1))
                .hasMessageContaining("lower(misspelled) is null for most events");
    }
}
