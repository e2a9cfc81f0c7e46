package io.eventd.aggregator.failure;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.FatalException;
import io.eventd.core.RetriableException;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.junit.jupiter.api.Test;

class FatalErrorsTest {
    @Test
    void suppressesRestartForFatalException() {
        FatalException fatal = new FatalException("fatal");
        assertThatThrownBy(() -> FatalErrors.suppressRestartIfFatal(() -> {
                    throw fatal;
                }))
                .isInstanceOf(SuppressRestartsException.class)
                .cause()
                .isSameAs(fatal);
    }

    @Test
    void propagatesRetriableExceptionUnchanged() {
        RetriableException retriable = new RetriableException("retriable");
        assertThatThrownBy(() -> FatalErrors.suppressRestartIfFatal(() -> {
                    throw retriable;
                }))
                .isSameAs(retriable);
    }
}
