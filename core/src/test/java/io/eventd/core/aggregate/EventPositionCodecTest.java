package io.eventd.core.aggregate;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.bytes.ByteReader;
import io.eventd.core.bytes.ByteWriter;
import io.eventd.core.event.Event;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class EventPositionCodecTest {
    private final EventPositionCodec codec = new EventPositionCodec();

    @Test
    void bothEncodingsOrderByEventIndexThenLineageThenRowIndex() {
        List<byte[]> positions = new ArrayList<>();
        List<byte[]> orderedPositions = new ArrayList<>();
        Event event = new Event(0);
        for (int eventIndex : List.of(0, 1)) {
            for (String lineage : List.of("", "00", "0000", "00ff", "01", "ff")) {
                for (int rowIndex : List.of(0, 1, 300)) {
                    event.eventIndex = eventIndex;
                    event.lineage.clear().write(HexFormat.of().parseHex(lineage));
                    event.rowIndex = rowIndex;
                    ByteWriter out = new ByteWriter();
                    codec.write(event, out);
                    positions.add(out.toByteArray());
                    codec.writeOrdered(event, new OrderedValueCodec(), out.clear());
                    orderedPositions.add(out.toByteArray());
                }
            }
        }

        for (int index = 1; index < positions.size(); index++) {
            assertThat(codec.compare(ByteReader.of(positions.get(index - 1)), ByteReader.of(positions.get(index))))
                    .isNegative();
            assertThat(Arrays.compareUnsigned(orderedPositions.get(index - 1), orderedPositions.get(index)))
                    .isNegative();
        }
    }
}
