package io.eventd.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.core.config.TimeSettings;
import io.eventd.core.result.RejectedException;
import io.eventd.core.result.RejectionReason;
import io.eventd.core.time.EventTimeExtractor;
import io.eventd.core.time.IsoTimestampParser;
import io.eventd.core.time.LenientTimestampParser;
import io.eventd.core.value.Value;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** Any bytes are either decoded or rejected, with a result that does not depend on earlier records. See bin/fuzz. */
public class DecoderFuzzTest {
    private static final List<Supplier<DecoderFixture>> DECODER_FACTORIES = List.of(
            () -> DecoderFixture.forJson("a", "a/b", "l/1", "l/0/k"),
            () -> DecoderFixture.forCsv(List.of("a", "b", "c"), "a", "c"));

    private static final List<DecoderFixture> REUSED_DECODERS =
            DECODER_FACTORIES.stream().map(Supplier::get).toList();
    private static final ZoneId ZONE = ZoneId.of("Europe/Berlin");

    private static final List<EventTimeExtractor> TIMES = List.of(
            new EventTimeExtractor(new TimeSettings("t", null, null, ZONE, 0, 0, 0)),
            new EventTimeExtractor(new TimeSettings("t", TimeUnit.SECONDS, null, ZONE, 0, 0, 0)),
            new EventTimeExtractor(new TimeSettings("t", null, "d/M/y[ H:mm[XXX]]", ZONE, 0, 0, 0)));

    public static void fuzzerTestOneInput(byte[] input) {
        for (int i = 0; i < DECODER_FACTORIES.size(); i++) {
            DecoderFixture reused = REUSED_DECODERS.get(i);
            assertThat(reused.decode(input, null))
                    .isEqualTo(DECODER_FACTORIES.get(i).get().decode(input, null));
            MissingFieldDetector.of(reused.source, reused.fields).addRecord(input, null);
        }
        REUSED_DECODERS.get(1).decode("1,\"2\",3".getBytes(UTF_8), input);

        String text = new String(input, UTF_8).strip();
        for (EventTimeExtractor reader : TIMES) {
            try {
                assertThat(Instant.ofEpochMilli(reader.extractEventTime(new Value().setText(text)))
                                .atOffset(ZoneOffset.UTC)
                                .getYear())
                        .isBetween(1, 9999);
            } catch (RejectedException e) {
                assertThat(e.reason()).isEqualTo(RejectionReason.NO_TIME);
            }
        }
        byte[] bytes = text.getBytes(UTF_8);
        long fastPathMillis = new IsoTimestampParser(ZONE).parse(bytes, bytes.length);
        if (fastPathMillis != IsoTimestampParser.NO_MATCH && text.length() <= LenientTimestampParser.MAX_LENGTH) {
            assertThat(fastPathMillis)
                    .isEqualTo(LenientTimestampParser.parse(text, ZONE).toEpochMilli());
        }
    }

    @ParameterizedTest
    @CsvFileSource(resources = "/fuzz/DecoderFuzzTest.txt", delimiter = '\t', quoteCharacter = '~')
    void decodesOrRejectsTruncatedAndMutatedSeeds(String seed) {
        byte[] bytes = seed.getBytes(UTF_8);
        Random random = new Random(1);
        for (int length = 1; length <= bytes.length; length++) {
            fuzzerTestOneInput(Arrays.copyOf(bytes, length));
            byte[] mutated = bytes.clone();
            mutated[length - 1] = bytes[random.nextInt(bytes.length)];
            fuzzerTestOneInput(mutated);
        }
    }
}
