package io.eventd.aggregator.source;

import io.eventd.aggregator.failure.DamagedStateErrors;
import io.eventd.aggregator.failure.SnapshotFailure.FatalSnapshotException;
import io.eventd.core.EventdException;
import io.eventd.core.FatalException;
import io.eventd.core.upgrade.SnapshotMetadata;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.filesystem.AbstractFsCheckpointStorageAccess;
import tools.jackson.core.JacksonException;

/**
 * Reads the source's state from a checkpoint or savepoint without running the job: definitions, offsets and stream
 * times.
 */
public final class SourceStateReader {
    /** The operator state in which Flink's SourceOperator stores the splits. */
    private static final String SPLITS_STATE_NAME = "SourceReaderState";

    private static final String NOT_A_SNAPSHOT = " is not a checkpoint or savepoint of eventd: ";

    private SourceStateReader() {}

    /** Reads the checkpoint or savepoint directory whose path or URI is {@code location}. */
    public static SnapshotMetadata readSnapshotMetadata(String location) {
        return readSourceState(
                location,
                (flinkCheckpointId, source) -> toSnapshotMetadata(
                        flinkCheckpointId, readEnumeratorState(source), readSplits(location, source)));
    }

    /** Returns the id of each input topic by topic name. */
    public static Map<String, String> readTopicIds(String location) {
        return readSourceState(
                location,
                (flinkCheckpointId, source) -> readSplits(location, source).stream()
                        .collect(Collectors.toMap(
                                PartitionSplit::topic, PartitionSplit::topicId, (topicId, duplicate) -> topicId)));
    }

    private interface StateExtractor<T> {
        T extract(long flinkCheckpointId, OperatorState source) throws IOException;
    }

    /** Reads the {@code _metadata} file, which has a handle for each part of the state. */
    public static CheckpointMetadata readFlinkMetadata(String location) {
        try (DataInputStream in = openMetadataFile(location)) {
            return Checkpoints.loadCheckpointMetadata(in, SourceStateReader.class.getClassLoader(), location);
        } catch (EventdException failure) {
            throw failure;
        } catch (EOFException truncated) {
            throw DamagedStateErrors.createException(location, "its _metadata file is empty or truncated");
        } catch (IOException | RuntimeException failure) {
            throw DamagedStateErrors.createException(location, "its _metadata file is invalid (" + failure + ")");
        }
    }

    private static DataInputStream openMetadataFile(String location) {
        try {
            return wrapStateFile(
                    location,
                    AbstractFsCheckpointStorageAccess.resolveCheckpointPointer(location)
                            .getMetadataHandle()
                            .openInputStream());
        } catch (FileNotFoundException failure) {
            throw new FatalSnapshotException(location, location + NOT_A_SNAPSHOT + failure.getMessage(), failure);
        } catch (IOException | RuntimeException failure) {
            // The AWS SDK's exceptions are unchecked.
            throw DamagedStateErrors.createReadException(location, failure);
        }
    }

    private static FSDataInputStream openStateFile(String location, OperatorStateHandle handle) {
        try {
            return handle.openInputStream();
        } catch (IOException failure) {
            throw DamagedStateErrors.createReadException(location, failure);
        }
    }

    /** Throws I/O errors of {@code file} unchecked, because deserializers report invalid data as IOException too. */
    private static DataInputStream wrapStateFile(String location, InputStream file) {
        return new DataInputStream(new ProxyInputStream(file) {
            @Override
            protected void handleIOException(IOException failure) {
                throw DamagedStateErrors.createReadException(location, failure);
            }
        });
    }

    private static <T> T readSourceState(String location, StateExtractor<T> extractor) {
        CheckpointMetadata metadata = readFlinkMetadata(location);
        OperatorState source = metadata.getOperatorStates().stream()
                .filter(operator -> operator.getCoordinatorState() != null)
                .findFirst()
                .orElseThrow(() -> new FatalException(location + NOT_A_SNAPSHOT + "it contains no source state"));
        try {
            return extractor.extract(metadata.getCheckpointId(), source);
        } catch (IOException | JacksonException failure) {
            throw DamagedStateErrors.createException(location, "the source's state is unreadable (" + failure + ")");
        }
    }

    private static SnapshotMetadata toSnapshotMetadata(
            long flinkCheckpointId, EnumeratorState enumeratorState, List<PartitionSplit> splits) {
        return new SnapshotMetadata(
                enumeratorState.definitions(),
                flinkCheckpointId,
                splits.stream().map(split -> split.toPosition(false, null)).toList(),
                splits.stream()
                        .filter(split -> !split.awaitingInitialStreamTime())
                        .map(split -> new SnapshotMetadata.PartitionTimes(
                                split.topic(), split.streamTimeState().getConfirmedStreamTime()))
                        .toList());
    }

    private static EnumeratorState readEnumeratorState(OperatorState source) throws IOException {
        DataInputDeserializer in =
                new DataInputDeserializer(source.getCoordinatorState().getData());
        // Skips the serializer version of Flink's SourceCoordinator.
        in.skipBytesToRead(Integer.BYTES);
        return SimpleVersionedSerialization.readVersionAndDeSerialize(new EnumeratorStateSerializer(), in);
    }

    private static List<PartitionSplit> readSplits(String location, OperatorState source) throws IOException {
        List<PartitionSplit> splits = new ArrayList<>();
        for (OperatorSubtaskState subtask : source.getStates()) {
            for (OperatorStateHandle handle : subtask.getManagedOperatorState()) {
                OperatorStateHandle.StateMetaInfo listState =
                        handle.getStateNameToPartitionOffsets().get(SPLITS_STATE_NAME);
                try (FSDataInputStream file = openStateFile(location, handle)) {
                    for (long offset : listState == null ? new long[0] : listState.getOffsets()) {
                        file.seek(offset);
                        DataInputStream element = wrapStateFile(location, file);
                        splits.add(SimpleVersionedSerialization.readVersionAndDeSerialize(
                                new PartitionSplitSerializer(), element.readNBytes(element.readInt())));
                    }
                }
            }
        }
        return splits;
    }
}
