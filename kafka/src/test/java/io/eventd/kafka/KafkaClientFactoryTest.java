package io.eventd.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.FatalException;
import io.eventd.core.RetriableException;
import io.eventd.core.pipelinefile.PipelineFile;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.BrokerNotAvailableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.Test;

class KafkaClientFactoryTest {
    private static final KafkaClientFactory CLIENTS = KafkaClientFactory.of(PipelineFile.parse(
            "{name: p, source: {topics: [in]}, metrics: {m: {values: {n: count(*)}}}}", "p.yaml", Map.of()));

    @Test
    void classifiesOutageAsRetriableEvenIfWrapped() {
        assertThat(translateWrapped(new TimeoutException("timeout"))).isInstanceOf(RetriableException.class);
        assertThat(translateWrapped(new BrokerNotAvailableException("down"))).isInstanceOf(RetriableException.class);
        assertThat(translateWrapped(new ConfigException("No resolvable bootstrap urls given in bootstrap.servers")))
                .isInstanceOf(RetriableException.class);
    }

    @Test
    void classifiesPermanentErrorAsFatal() {
        assertThat(translateWrapped(new TopicAuthorizationException(Set.of("in"))))
                .isInstanceOf(FatalException.class);
        assertThat(translateWrapped(new ConfigException("Invalid value"))).isInstanceOf(FatalException.class);
    }

    private static RuntimeException translateWrapped(KafkaException cause) {
        return CLIENTS.translateException("read a topic", new KafkaException("wrapper", cause));
    }
}
