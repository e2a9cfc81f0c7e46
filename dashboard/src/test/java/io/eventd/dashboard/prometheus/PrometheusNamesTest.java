package io.eventd.dashboard.prometheus;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.dashboard.prometheus.PrometheusNames.ValueName;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PrometheusNamesTest {
    @Test
    void replacesInvalidAndReservedLabelNames() {
        assertThat(PrometheusNames.assignLabelNames(
                        List.of("product.category", "lower(country)", "`__name__`", "`2fa`", "job", "pipeline")))
                .isEqualTo(Map.of(
                        "product.category", "product_category",
                        "lower(country)", "lower_country",
                        "`__name__`", "name",
                        "`2fa`", "by_2fa",
                        "job", "by_job",
                        "pipeline", "by_pipeline"));
    }

    @Test
    void separatesCollidingLabelsInAnyOrder() {
        List<String> expressions = List.of("a.b", "a_b", "国", "市", "job", "by_job");
        Map<String, String> names = PrometheusNames.assignLabelNames(expressions);

        assertThat(names.values()).doesNotHaveDuplicates().allMatch(name -> name.matches("[a-z]\\w*__[0-9a-f]{8}"));
        assertThat(PrometheusNames.assignLabelNames(expressions.reversed())).isEqualTo(names);
    }

    @Test
    void separatesCollidingGauges() {
        ValueName unique = new ValueName("page-views", "n");
        Map<ValueName, String> names =
                PrometheusNames.assignGaugeNames(List.of(new ValueName("a-b", "c"), new ValueName("a", "b_c"), unique));

        assertThat(names).containsEntry(unique, "page_views_n");
        assertThat(names.values()).doesNotHaveDuplicates().doesNotContain("a_b_c");
    }
}
