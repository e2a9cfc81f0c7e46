package io.eventd.chaos.cluster;

import io.eventd.embedded.KafkaBroker;
import io.eventd.embedded.Ports;
import io.eventd.embedded.ServiceProfile;
import io.eventd.kafka.KafkaFutures;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/** The broker. eventd's services connect through a {@link TcpProxy}; the load and the checks connect directly. */
public final class ProxiedBroker implements AutoCloseable {
    private final String directAddress = Ports.LOOPBACK + ":" + Ports.allocateFreePort();
    private final Path directory;
    private final TcpProxy proxy;
    private final KafkaBroker broker;
    private final Admin admin;

    ProxiedBroker(Path directory) {
        this.directory = directory;
        int proxiedPort = Ports.allocateFreePort();
        String controller = Ports.LOOPBACK + ":" + Ports.allocateFreePort();
        proxy = TcpProxy.toKafka(proxiedPort);
        broker = KafkaBroker.start(
                directory,
                ServiceProfile.TEMPORARY,
                Map.of(
                        "controller.quorum.voters",
                        "1@" + controller,
                        "listeners",
                        "PLAINTEXT://" + directAddress + ",PROXIED://" + Ports.LOOPBACK + ":" + proxiedPort
                                + ",CONTROLLER://" + controller,
                        "advertised.listeners",
                        "PLAINTEXT://" + directAddress + ",PROXIED://" + proxy.getAddress(),
                        "listener.security.protocol.map",
                        "PLAINTEXT:PLAINTEXT,PROXIED:PLAINTEXT,CONTROLLER:PLAINTEXT"));
        admin = Admin.create(Map.of("bootstrap.servers", directAddress, "retry.backoff.ms", "20"));
    }

    String getDirectAddress() {
        return directAddress;
    }

    public TcpProxy getProxy() {
        return proxy;
    }

    public KafkaBroker getBroker() {
        return broker;
    }

    public Admin getAdmin() {
        return admin;
    }

    public PartitionLogFiles getLogFiles(TopicPartition partition) {
        return new PartitionLogFiles(
                directory.resolve("data").resolve(partition.toString()), directory.resolve("backup-" + partition));
    }

    public boolean isResponsive() {
        try {
            var options = new DescribeClusterOptions().timeoutMs((int) ChaosCluster.PROBE_TIMEOUT.toMillis());
            return !KafkaFutures.await(admin.describeCluster(options).nodes()).isEmpty();
        } catch (RetriableException e) {
            return false;
        }
    }

    public TransactionDescription describeTransaction(String transactionalId) {
        return KafkaFutures.await(
                admin.describeTransactions(List.of(transactionalId)).description(transactionalId));
    }

    public List<TransactionListing> listTransactions(String pipelineName) {
        return KafkaFutures.await(admin.listTransactions().all()).stream()
                .filter(listing -> listing.transactionalId().startsWith(pipelineName + ":"))
                .toList();
    }

    /** Returns the partitions assigned to each member of {@code group}, by client id. */
    public Map<String, Set<TopicPartition>> describeAssignments(String group) {
        var described =
                KafkaFutures.await(admin.describeConsumerGroups(List.of(group)).all());
        Map<String, Set<TopicPartition>> assignments = new HashMap<>();
        for (MemberDescription member :
                Objects.requireNonNull(described.get(group)).members()) {
            assignments.put(member.clientId(), member.assignment().topicPartitions());
        }
        return assignments;
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
        proxy.close();
        broker.close();
    }
}
