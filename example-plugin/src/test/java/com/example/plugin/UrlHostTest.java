package com.example.plugin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.eventd.core.plugin.ScalarFunction;
import java.math.BigDecimal;
import java.net.URISyntaxException;
import java.util.ServiceLoader;
import org.junit.jupiter.api.Test;

class UrlHostTest {
    private record TextArgument(String text) implements ScalarFunction.Arguments {
        @Override
        public int getCount() {
            return 1;
        }

        @Override
        public String getText(int index) {
            return text;
        }

        @Override
        public BigDecimal getNumber(int index) {
            return new BigDecimal(text);
        }

        @Override
        public boolean getBoolean(int index) {
            return Boolean.parseBoolean(text);
        }
    }

    @Test
    void isRegisteredAsAService() {
        assertThat(ServiceLoader.load(ScalarFunction.class)).hasAtLeastOneElementOfType(UrlHost.class);
    }

    @Test
    void returnsTheHostInLowerCase() throws URISyntaxException {
        assertThat(new UrlHost().evaluate(new TextArgument("https://ann@Shop.Example.com:8443/cart?id=1")))
                .isEqualTo("shop.example.com");
        assertThat(new UrlHost().evaluate(new TextArgument("/cart"))).isNull();
    }

    @Test
    void rejectsAnInvalidUrl() {
        assertThatThrownBy(() -> new UrlHost().evaluate(new TextArgument("http://a b")))
                .isInstanceOf(URISyntaxException.class);
    }
}
