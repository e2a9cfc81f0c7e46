package io.eventd.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.MalformedURLException;
import java.net.URI;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CodeLocationsTest {
    @ParameterizedTest
    @CsvSource({"file:usrlib/job.jar, usrlib/job.jar", "file:///opt/my%20jobs/a+b.jar, /opt/my jobs/a+b.jar"})
    void convertsRelativeAndEscapedUrls(URI url, Path expected) throws MalformedURLException {
        assertThat(CodeLocations.toPath(url.toURL())).isEqualTo(expected.toAbsolutePath());
    }
}
