package io.eventd.cli.load;

import io.eventd.chaos.workload.Workload;
import io.eventd.core.event.RecordHeaders;
import io.eventd.formats.spi.FileRecord;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** A chaos workload that reads the user's files round-robin, one event at a time. A table's records stay in one partition, and so in order. */
public final class FileWorkload implements Workload {
    private final Deque<InputFiles.Input> remainingInputs;

    public FileWorkload(InputFiles files) {
        remainingInputs = new ArrayDeque<>(files.getInputs());
    }

    @Override
    public @Nullable Message next() {
        while (!remainingInputs.isEmpty()) {
            InputFiles.Input input = remainingInputs.remove();
            FileRecord record = input.file().readRecord();
            if (record != null) {
                remainingInputs.add(input);
                List<Header> headers = record.layoutHeader() == null
                        ? List.of()
                        : List.of(new RecordHeader(RecordHeaders.LAYOUT, record.layoutHeader()));
                return new Message(input.topic(), null, record.value(), headers, input.isTable());
            }
        }
        return null;
    }
}
