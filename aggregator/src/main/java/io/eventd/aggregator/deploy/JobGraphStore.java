package io.eventd.aggregator.deploy;

import io.eventd.aggregator.restore.StateDirectory;
import io.eventd.aggregator.storage.StoragePath;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.util.InstantiationUtil;

/**
 * The job graph and jars of each revision that may have to be resubmitted. A serialized graph refers only to Flink's
 * classes and holds the operators as bytes, so any build can submit another build's graph. Those bytes include the
 * connection settings.
 */
record JobGraphStore(StoragePath directory) {
    private static final String PREFIX = "release-";

    static JobGraphStore of(StateDirectory stateDirectory) {
        return new JobGraphStore(stateDirectory.jobsDirectory());
    }

    /** Stores the job as a new revision, with its plugins, and with a jar unless the cluster has this build on its classpath. */
    JobRevision add(ConfiguredJob job, JobArtifact artifact, long precedingCheckpoint) {
        JobRevision revision = JobRevision.of(
                job.spec().pipeline(), artifact.computeBuildId(), job.getParallelism(), precedingCheckpoint);
        try {

            boolean needsOwnJar = !revision.buildId().equals(job.cluster().buildId());
            if (needsOwnJar) {
                resolveJarFile(revision)
                        .writeBytes(artifact.buildJar(job.cluster().hasOnlyFlink()));
            }
            List<Path> plugins = JobPlugins.listJars(job.spec().pipeline(), needsOwnJar);
            for (int index = 0; index < plugins.size(); index++) {
                resolvePluginFile(revision, index).writeBytes(Files.readAllBytes(plugins.get(index)));
            }
            resolveGraphFile(revision).writeBytes(InstantiationUtil.serializeObject(job.buildJobGraph()));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return revision;
    }

    boolean contains(JobRevision revision) {
        return resolveGraphFile(revision).exists();
    }

    /** Returns false if the revision needs the classes of another build than {@code cluster} has. */
    boolean isRunnableOn(JobRevision revision, ClusterDescriptor cluster) {
        return revision.buildId().equals(cluster.buildId())
                || resolveJarFile(revision).exists();
    }

    JobGraph load(JobRevision revision) {
        try {
            JobGraph graph = InstantiationUtil.deserializeObject(
                    resolveGraphFile(revision).readBytes(), JobGraph.class.getClassLoader());
            Stream<StoragePath> plugins = IntStream.iterate(0, index -> index + 1)
                    .mapToObj(index -> resolvePluginFile(revision, index))
                    .takeWhile(StoragePath::exists);
            Stream.concat(Stream.of(resolveJarFile(revision)).filter(StoragePath::exists), plugins)
                    .forEach(jar -> graph.addJar(jar.toFlinkPath()));
            return graph;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        } catch (ClassNotFoundException incompatibleFlinkVersion) {
            throw new IllegalStateException(incompatibleFlinkVersion);
        }
    }

    void deleteAllExcept(JobRevision revision) {
        directory.listEntries().stream()
                .filter(file ->
                        file.getName().startsWith(PREFIX) && !file.getName().contains(revision.id()))
                .forEach(StoragePath::delete);
    }

    private StoragePath resolveJarFile(JobRevision revision) {
        return directory.resolve(PREFIX + revision.id() + ".jar");
    }

    private StoragePath resolvePluginFile(JobRevision revision, int index) {
        return directory.resolve(PREFIX + revision.id() + "-plugin-" + index + ".jar");
    }

    private StoragePath resolveGraphFile(JobRevision revision) {
        return directory.resolve(PREFIX + revision.id() + ".graph");
    }
}
