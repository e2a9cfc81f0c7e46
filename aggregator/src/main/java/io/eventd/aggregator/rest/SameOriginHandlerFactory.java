package io.eventd.aggregator.rest;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.io.network.netty.InboundChannelHandlerFactory;
import org.apache.flink.shaded.netty4.io.netty.channel.Channel;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandler;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInitializer;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelPipeline;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpServerCodec;

/**
 * The service that Flink's REST server loads. It does nothing on a cluster that lacks {@link #ALLOWED_HOSTS_KEY}, that
 * is, on one that eventd did not start.
 */
public final class SameOriginHandlerFactory implements InboundChannelHandlerFactory {
    /** The Flink option that lists the REST server's names other than {@code rest.address}, separated by commas. */
    public static final String ALLOWED_HOSTS_KEY = "eventd.rest.allowed-hosts";

    @Override
    public int priority() {
        return 0;
    }

    @Override
    public Optional<ChannelHandler> createHandler(Configuration configuration, Map<String, String> responseHeaders) {
        if (!configuration.containsKey(ALLOWED_HOSTS_KEY)) {
            return Optional.empty();
        }
        var handler = new SameOriginHandler(new SameOriginPolicy(readAllowedHosts(configuration)));
        // Flink adds the returned handler after the one that writes uploads to disk, and the check must precede that.
        return Optional.of(new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
                ChannelPipeline pipeline = channel.pipeline();
                pipeline.addAfter(pipeline.context(HttpServerCodec.class).name(), "same-origin", handler);
            }
        });
    }

    private static Set<String> readAllowedHosts(Configuration configuration) {
        return Stream.of(ALLOWED_HOSTS_KEY, RestOptions.ADDRESS.key())
                .flatMap(key -> Stream.of(configuration.getString(key, "").split(",")))
                .map(host -> host.strip().toLowerCase(Locale.ROOT))
                .filter(host -> !host.isEmpty())
                .collect(Collectors.toUnmodifiableSet());
    }
}
