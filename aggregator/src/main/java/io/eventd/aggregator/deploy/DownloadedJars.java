package io.eventd.aggregator.deploy;

import io.eventd.aggregator.storage.StoragePath;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.runtime.jobgraph.JobGraph;

/** Temporary copies of a job's jars from an object store, because Flink's REST client uploads only local files. */
record DownloadedJars(List<StoragePath> copies) implements AutoCloseable {
    static DownloadedJars replaceRemoteJars(JobGraph graph) {
        DownloadedJars jars = new DownloadedJars(new ArrayList<>());
        try {
            graph.getUserJars().replaceAll(jar -> {
                StoragePath source = StoragePath.parse(jar.toString());
                return source.isLocal() ? jar : jars.download(source).toFlinkPath();
            });
            return jars;
        } catch (RuntimeException failure) {
            jars.close();
            throw failure;
        }
    }

    private StoragePath download(StoragePath source) {
        try {
            Path copy = Files.createTempFile("eventd-job", ".jar");
            copies.add(StoragePath.of(copy));
            return StoragePath.of(Files.write(copy, source.readBytes()));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public void close() {
        copies.forEach(StoragePath::deleteQuietly);
    }
}
