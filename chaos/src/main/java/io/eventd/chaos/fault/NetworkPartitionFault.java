package io.eventd.chaos.fault;

import io.eventd.chaos.cluster.TcpProxy;

/** Closes all connections to a server that keeps running. */
final class NetworkPartitionFault {
    private NetworkPartitionFault() {}

    static String inject(FaultContext context, TcpProxy proxy) {
        context.sleepRandomly(0, 1000);
        context.markInjected();
        int closedCount = proxy.startPartition();
        context.sleepRandomly(1500, 4000);
        int rejectedCount = proxy.endPartition();
        FaultContext.checkEffect(closedCount > 0, "no connection was open");
        return closedCount + " connections were closed, and " + rejectedCount + " new ones rejected in "
                + context.formatTimeSinceInjection() + ".";
    }
}
