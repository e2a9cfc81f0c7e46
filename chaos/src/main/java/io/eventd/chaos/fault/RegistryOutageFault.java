package io.eventd.chaos.fault;

import io.eventd.chaos.cluster.SchemaRegistryStub;

/** Fails the schema registry's requests while the aggregator needs a new schema. */
final class RegistryOutageFault {
    private RegistryOutageFault() {}

    static String inject(FaultContext context) {
        SchemaRegistryStub registry = context.getCluster().getRegistry();
        context.awaitRunningJob();
        registry.startOutage();
        try {
            context.waitUntil("a request for a new schema", () -> registry.getFailedRequestCount() > 0);
            context.markInjected();
            context.sleepRandomly(2000, 6000);
        } finally {
            registry.endOutage();
        }
        return "The registry failed " + registry.getFailedRequestCount() + " requests in "
                + context.formatTimeSinceInjection() + ".";
    }
}
