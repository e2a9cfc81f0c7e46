package io.eventd.core.bytes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BytesTest {
    @Property(seed = "1", tries = 30)
    void dictionaryAssignsSameIndexesAsHashMap(@ForAll long seed) {
        Random random = new Random(seed);
        BytesDictionary dictionary = new BytesDictionary();
        for (int round = 0; round < 4; round++) {
            Map<String, Integer> model = new HashMap<>();
            for (int step = random.nextInt(1 << random.nextInt(13)); step > 0; step--) {
                String key = Integer.toString(random.nextInt(900)).repeat(random.nextInt(5));
                byte[] padded = ("<" + key + ">").getBytes(UTF_8);
                assertThat(dictionary.indexOf(padded, 1, key.length())).isEqualTo(model.getOrDefault(key, -1));
                model.putIfAbsent(key, model.size());
                assertThat(dictionary.add(padded, 1, key.length())).isEqualTo(model.get(key));
            }
            assertThat(dictionary.size()).isEqualTo(model.size());
            model.forEach((key, index) -> assertThat(
                            dictionary.viewKey(index, new ByteReader()).copyRemaining())
                    .isEqualTo(key.getBytes(UTF_8)));
            dictionary.clear();
        }
    }

    @Property(seed = "2")
    void varintsAndBlocksRoundTrip(@ForAll long number, @ForAll byte[] block) {
        ByteWriter out = new ByteWriter();
        out.writeSigned(number);
        out.writeBlock(block);
        out.writeUnsigned(number);
        ByteReader in = ByteReader.of(out.toByteArray());
        assertThat(in.readSigned()).isEqualTo(number);
        assertThat(in.readBlock()).isEqualTo(block);
        assertThat(in.readUnsigned()).isEqualTo(number);
        assertThat(in.hasRemaining()).isFalse();
    }

    /** The layout of stored state depends on this hash. */
    @ParameterizedTest
    @CsvSource({
        "'', -2152535657050944081",
        "'alice', -3104049425044253841",
        "'12345678', -4479064206407234796",
        "'广东:user-000017', -8854546472677269294"
    })
    void hashMatchesPinnedValues(String text, long hash) {
        byte[] padded = ("<" + text + ">").getBytes(UTF_8);
        assertThat(ByteHash.of(padded, 1, padded.length - 2)).isEqualTo(hash);
    }
}
