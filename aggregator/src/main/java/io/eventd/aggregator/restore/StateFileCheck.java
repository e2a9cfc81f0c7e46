package io.eventd.aggregator.restore;

import io.eventd.aggregator.failure.DamagedStateErrors;
import io.eventd.aggregator.source.SourceStateReader;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.stream.Stream;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.StateObject;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;

/** Verifies that each file of a snapshot exists and has its recorded size. RocksDB verifies the contents later. */
final class StateFileCheck {
    private StateFileCheck() {}

    static void requireCompleteFiles(String location) {
        SourceStateReader.readFlinkMetadata(location).getOperatorStates().stream()
                .flatMap(operator -> operator.getStates().stream())
                .flatMap(subtask -> subtask.getDiscardables().stream())
                .flatMap(StateFileCheck::listStreams)
                .forEach(stream -> {
                    if (stream instanceof FileStateHandle file) {
                        requireSize(location, file.getFilePath(), file.getStateSize());
                    }
                });
    }

    private static Stream<StreamStateHandle> listStreams(StateObject state) {
        return switch (state) {
            case IncrementalRemoteKeyedStateHandle incremental -> incremental.streamSubHandles();
            case KeyGroupsStateHandle full -> Stream.of(full.getDelegateStateHandle());
            case OperatorStateHandle operator -> Stream.of(operator.getDelegateStateHandle());
            default -> Stream.empty();
        };
    }

    private static void requireSize(String location, Path file, long expectedBytes) {
        long actualBytes = readSize(location, file);
        if (actualBytes != expectedBytes) {
            throw DamagedStateErrors.createException(
                    location, "the file " + file + " has " + actualBytes + " bytes instead of " + expectedBytes);
        }
    }

    /** The AWS SDK's exceptions are unchecked. */
    private static long readSize(String location, Path file) {
        try {
            return file.getFileSystem().getFileStatus(file).getLen();
        } catch (FileNotFoundException missing) {
            throw DamagedStateErrors.createException(location, "the file " + file + " is missing or inaccessible");
        } catch (IOException | RuntimeException failure) {
            throw DamagedStateErrors.createReadException(location, failure);
        }
    }
}
