package io.eventd.aggregator.rest;

import java.util.Map;
import java.util.Optional;
import org.apache.flink.runtime.rest.handler.util.HandlerUtils;
import org.apache.flink.runtime.rest.messages.ErrorResponseBody;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelDuplexHandler;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelPromise;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpRequest;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpResponse;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpResponseStatus;
import org.apache.flink.shaded.netty4.io.netty.util.ReferenceCountUtil;

/** Applies a {@link SameOriginPolicy} to one connection, and forbids other pages to read or embed its responses. */
final class SameOriginHandler extends ChannelDuplexHandler {
    private static final Map<String, String> SECURITY_HEADERS = Map.of(
            "X-Frame-Options", "DENY",
            "X-Content-Type-Options", "nosniff",
            "Cross-Origin-Resource-Policy", "same-origin");

    private final SameOriginPolicy policy;

    /** Whether the current request, whose body arrives in later messages, may reach Flink. */
    private boolean accepted;

    SameOriginHandler(SameOriginPolicy policy) {
        this.policy = policy;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A rejection that cannot be sent needs no handling.
    public void channelRead(ChannelHandlerContext context, Object message) {
        if (message instanceof HttpRequest request) {
            // The policy throws on a malformed path, and the body must then be discarded too.
            accepted = false;
            Optional<String> violation = policy.findViolation(request);
            violation.ifPresent(reason -> HandlerUtils.sendErrorResponse(
                    context, false, new ErrorResponseBody(reason), HttpResponseStatus.FORBIDDEN, SECURITY_HEADERS));
            accepted = violation.isEmpty();
        }
        if (accepted) {
            context.fireChannelRead(message);
        } else {
            ReferenceCountUtil.release(message);
        }
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) throws Exception {
        if (message instanceof HttpResponse response) {
            response.headers().remove("Access-Control-Allow-Origin");
            SECURITY_HEADERS.forEach(response.headers()::set);
        }
        super.write(context, message, promise);
    }
}
