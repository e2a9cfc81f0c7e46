package io.eventd.engine.dedupe;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DedupeIdCodecTest {
    private static final String UUID = "0123abcd-89ef-4567-ff00-fedcba987654";

    private final DedupeIdCodec codec = new DedupeIdCodec();

    @Test
    void keepsStoredFormat() {
        assertThat(encodeAsHex(UUID)).isEqualTo("01" + UUID.replace("-", ""));
        assertThat(encodeAsHex("a1")).isEqualTo("006131");
    }

    @Test
    void distinguishesIdsThatDifferInOneByte() {
        Set<String> ids = new HashSet<>();
        for (int index = 0; index < UUID.length(); index++) {
            for (char character = 0; character < 256; character++) {
                ids.add(UUID.substring(0, index) + character + UUID.substring(index + 1));
            }
        }
        assertThat(ids.stream().map(this::encodeAsHex).distinct().count()).isEqualTo(ids.size());
    }

    private String encodeAsHex(String id) {
        byte[] padded = ("<" + id + ">").getBytes(ISO_8859_1);
        return HexFormat.of().formatHex(codec.encodeId(padded, 1, id.length()).copyRemaining());
    }
}
