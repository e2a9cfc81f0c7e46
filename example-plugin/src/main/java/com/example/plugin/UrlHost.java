package com.example.plugin;

import io.eventd.core.plugin.ScalarFunction;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;

/** {@code url_host(url)}: the host of a URL in lower case, or null if it has none. An invalid URL is a bad value. */
public final class UrlHost implements ScalarFunction {
    @Override
    public String getName() {
        return "url_host";
    }

    @Override
    public int getVersion() {
        return 1;
    }

    @Override
    public int getMinArgumentCount() {
        return 1;
    }

    @Override
    public Object evaluate(Arguments arguments) throws URISyntaxException {
        String host = new URI(arguments.getText(0)).getHost();
        return host == null ? null : host.toLowerCase(Locale.ROOT);
    }
}
