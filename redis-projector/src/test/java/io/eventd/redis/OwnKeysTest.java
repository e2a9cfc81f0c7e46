package io.eventd.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.eventd.redis.store.RedisKeys;
import io.eventd.redis.store.ResultNamespace;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OwnKeysTest {
    /** Uses reflection, so that {@code destroy} cannot miss a new kind of key. */
    @Test
    void recognizesEveryKindOfKey() throws ReflectiveOperationException {
        RedisKeys keys = new RedisKeys("shop");
        List<String> names = new ArrayList<>();
        for (var method : RedisKeys.class.getMethods()) {
            if (method.getName().endsWith("Key") && !method.getName().matches("isOwnKey|writeProbeKey")) {
                Object[] arguments = Stream.of(method.getParameterTypes())
                        .map(type -> type == String.class ? "sales" : ResultNamespace.ofWindow(-1000L))
                        .toArray();
                names.add((String) method.invoke(keys, arguments));
            }
        }

        assertThat(names).hasSizeGreaterThan(10).allMatch(keys::isOwnKey).noneMatch(new RedisKeys("sho")::isOwnKey);
    }
}
