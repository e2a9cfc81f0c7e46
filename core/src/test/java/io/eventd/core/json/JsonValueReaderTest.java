package io.eventd.core.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.eventd.core.Limits;
import io.eventd.core.result.RejectedException;
import io.eventd.core.value.Value;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;
import tools.jackson.core.JsonParser;

class JsonValueReaderTest {
    private final JsonRecordParser recordParser = new JsonRecordParser(Limits.MAX_NESTING_DEPTH);
    private final JsonValueReader reader = new JsonValueReader();
    private final Value value = new Value();

    @Test
    void allocatesNothingPerArray() {
        byte[] json = "[{\"sku\":\"A\",\"price\":1.50},{\"sku\":\"B\",\"price\":2}]".getBytes(UTF_8);
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        int arrayCount = 10_000;
        readValue(json);

        long bytesBefore = threads.getCurrentThreadAllocatedBytes();
        for (int index = 0; index < arrayCount; index++) {
            readValue(json);
        }

        assertThat((threads.getCurrentThreadAllocatedBytes() - bytesBefore) / arrayCount)
                .isLessThan(16);
    }

    @Test
    void rejectedValueDoesNotAffectNextValue() {
        assertThatThrownBy(() -> readValue("[{\"a\":[1,1e999]}]".getBytes(UTF_8)))
                .isInstanceOf(RejectedException.class);

        assertThat(readValue("{ \"b\": 2.50 }".getBytes(UTF_8)).text()).isEqualTo("{\"b\":2.5}");
    }

    @Test
    void exponentInInputIsNotTimestampSuffix() {
        assertThat(readValue("[5e+0,6e-0]".getBytes(UTF_8)).typedJson().toByteArray())
                .asString(UTF_8)
                .isEqualTo("[5,6]");
    }

    private Value readValue(byte[] json) {
        JsonParser parser = recordParser.beginRecord(json, 0, json.length);
        reader.readValue(parser, parser.nextToken(), value);
        recordParser.finishRecord(parser);
        return value;
    }
}
