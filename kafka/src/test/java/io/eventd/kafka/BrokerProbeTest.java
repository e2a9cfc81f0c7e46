package io.eventd.kafka;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.RetriableException;
import io.eventd.core.pipelinefile.PipelineFile;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BrokerProbeTest {
    @Test
    void advisesStartOnlyIfNothingListens() throws IOException {
        KafkaClientFactory clients;
        try (ServerSocket unresponsive = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            clients = createClients(unresponsive.getLocalPort());
            assertThatThrownBy(clients::requireBroker)
                    .isInstanceOf(RetriableException.class)
                    .hasMessageContaining("default.api.timeout.ms")
                    .hasMessageNotContaining("Start it");
        }
        assertThatThrownBy(clients::requireBroker).hasMessageContainingAll("Nothing listens", "Start it");
    }

    private static KafkaClientFactory createClients(int port) {
        String yaml = """
                kafka:
                  bootstrap: "127.0.0.1:%d"
                  properties: {default.api.timeout.ms: 300, request.timeout.ms: 300}
                name: probe
                source: {topics: [events]}
                metrics: {m: {values: {n: count(*)}}}
                """.formatted(port);
        return KafkaClientFactory.of(PipelineFile.parse(yaml, "test.yaml", Map.of()));
    }
}
