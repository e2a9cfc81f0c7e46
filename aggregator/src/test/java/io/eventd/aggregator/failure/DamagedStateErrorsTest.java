package io.eventd.aggregator.failure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.eventd.aggregator.source.SourceStateReader;
import io.eventd.core.FatalException;
import io.eventd.core.RetriableException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DamagedStateErrorsTest {
    @Test
    void readFailureIsRetriableOnlyInAnObjectStore() {
        IOException cause = new IOException("connection reset");

        assertThat(DamagedStateErrors.createReadException("s3://bucket/shop/savepoints/a", cause))
                .isInstanceOf(RetriableException.class);
        assertThat(DamagedStateErrors.createReadException("file:///data/savepoints/a", cause))
                .isInstanceOf(FatalException.class);
    }

    @Test
    void errorsOfDeletedSnapshotHaveItsLocation(@TempDir Path directory) {
        String location = directory.resolve("chk-1").toString();
        IOException cause = new IOException("connection reset");

        assertThat(List.of(
                        catchThrowable(() -> SourceStateReader.readSnapshotMetadata(location)),
                        DamagedStateErrors.createException(location, "a file is missing"),
                        DamagedStateErrors.createReadException(location, cause)))
                .map(failure -> ((SnapshotFailure) failure).getLocation())
                .containsOnly(location);
    }
}
