package io.eventd.aggregator.deploy;

import io.eventd.core.FatalException;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A job graph contains Java-serialized Flink classes, which an older minor version of Flink cannot deserialize. For
 * example, Flink 2.2 rejects every graph that Flink 2.3 builds for this job.
 */
final class FlinkVersionCheck {
    private static final Pattern MAJOR_MINOR = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})");

    private FlinkVersionCheck() {}

    /** Fails if the cluster's major and minor version precede the build's. An unknown version is accepted. */
    static void requireCompatible(ClusterDescriptor cluster, String clusterVersion, String buildVersion) {
        if (isOlder(clusterVersion, buildVersion)) {
            throw new FatalException("The cluster at " + cluster + " runs Flink " + clusterVersion
                    + ", which cannot run a job built with Flink " + buildVersion + ". Nothing was upgraded. "
                    + (cluster.hasOnlyFlink()
                            ? "Use `flink stop`, upgrade the cluster, and use `flink run -s` with this build's jar."
                            : "Stop its processes and start them with this build; they resume from the saved state."));
        }
    }

    private static boolean isOlder(String version, String otherVersion) {
        Matcher matcher = MAJOR_MINOR.matcher(version);
        Matcher otherMatcher = MAJOR_MINOR.matcher(otherVersion);
        return matcher.lookingAt()
                && otherMatcher.lookingAt()
                && Arrays.compare(toNumbers(matcher), toNumbers(otherMatcher)) < 0;
    }

    private static int[] toNumbers(Matcher matcher) {
        return new int[] {Integer.parseInt(matcher.group(1)), Integer.parseInt(matcher.group(2))};
    }
}
