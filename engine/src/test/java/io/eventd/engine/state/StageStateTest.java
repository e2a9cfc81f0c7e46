package io.eventd.engine.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.FatalException;
import org.junit.jupiter.api.Test;

class StageStateTest {
    private final InMemoryKeyValueStore catalog = new InMemoryKeyValueStore();
    private final InMemoryKeyValueStore contents = new InMemoryKeyValueStore();

    @Test
    void upgradesReleasedFormatToCurrentVersion() {
        openState().putSingleton(0, "format", new byte[] {2});
        assertThat(openState().getSingleton(0, "format")).containsExactly(StageState.FORMAT_VERSION);
    }

    @Test
    void rejectsUnreleasedFormatOne() {
        openState().putSingleton(0, "format", new byte[] {1});
        assertThatThrownBy(this::openState).isInstanceOf(FatalException.class).hasMessageContaining("has format 1");
    }

    @Test
    void rejectsNewerFormatVersion() {
        openState().putSingleton(0, "format", new byte[] {StageState.FORMAT_VERSION + 1});
        assertThatThrownBy(this::openState).isInstanceOf(FatalException.class).hasMessageContaining("The saved state");
    }

    private StageState openState() {
        return new StageState(catalog, contents, 0, 0);
    }
}
