package io.eventd.projector.launch;

import io.eventd.core.config.Pipeline;
import io.eventd.core.config.TargetConfig;
import io.eventd.projector.Projector;
import io.eventd.projector.delivery.ResultSender;
import io.eventd.projector.delivery.SendingTarget;
import io.eventd.projector.search.SearchSender;
import io.eventd.projector.webhook.WebhookSender;

/** Starts the projector of one entry of {@code targets}, with its own threads and consumer group. */
public final class TargetProjectors {
    private TargetProjectors() {}

    /** Returns immediately. */
    public static Projector start(Pipeline pipeline, TargetConfig target) {
        ResultSender sender = switch (target.destination()) {
            case TargetConfig.SearchIndex index -> new SearchSender(pipeline, target, index);
            case TargetConfig.Webhook webhook -> new WebhookSender(pipeline, target, webhook);
        };
        return Projector.start(pipeline, new SendingTarget(pipeline, target, sender));
    }
}
