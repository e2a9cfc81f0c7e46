package io.eventd.aggregator.deploy;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlinkVersionCheckTest {
    private static final ClusterDescriptor MANAGED = new ClusterDescriptor("address", "build", Map.of(), Map.of());
    private static final ClusterDescriptor EXTERNAL = new ClusterDescriptor("address", null, Map.of(), Map.of());

    @ParameterizedTest
    @ValueSource(strings = {"2.2.1", "1.20.3"})
    void rejectsOlderMinorVersionWithRemedy(String clusterVersion) {
        assertThatThrownBy(() -> FlinkVersionCheck.requireCompatible(MANAGED, clusterVersion, "2.3.1"))
                .hasMessageContainingAll(clusterVersion, "2.3.1", "start them with this build");
        assertThatThrownBy(() -> FlinkVersionCheck.requireCompatible(EXTERNAL, clusterVersion, "2.3.1"))
                .hasMessageContaining("flink run -s");
    }

    @ParameterizedTest
    @ValueSource(strings = {"2.3.0", "2.3-SNAPSHOT", "2.10.0", "3.0.0", "", "<unknown>"})
    void acceptsSameNewerOrUnknownMinorVersion(String clusterVersion) {
        assertThatCode(() -> FlinkVersionCheck.requireCompatible(MANAGED, clusterVersion, "2.3.1"))
                .doesNotThrowAnyException();
    }
}
