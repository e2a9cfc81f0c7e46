package io.eventd.aggregator.sink;

import io.eventd.core.config.Pipeline;
import io.eventd.kafka.KafkaClientFactory;
import io.eventd.kafka.KafkaFutures;
import java.time.Duration;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.TransactionListing;
import org.apache.kafka.common.KafkaException;

/** The transactional ids of a pipeline: a small pool for each sink subtask. */
public final class TransactionalIds {
    private TransactionalIds() {}

    /** Pipeline names contain no colon, so no pipeline's prefix starts with another's. */
    static String getPrefix(Pipeline pipeline) {
        return pipeline.name() + ":sink";
    }

    /**
     * Aborts the open transactions of the selected subtasks, and fences any producer that still uses one of their ids.
     */
    public static void fenceProducers(Pipeline pipeline, IntPredicate subtaskFilter) {
        Pattern idPattern = Pattern.compile(Pattern.quote(getPrefix(pipeline)) + "-(\\d+)-\\d+");
        KafkaClientFactory clients = KafkaClientFactory.of(pipeline);
        Admin admin = clients.createAdmin();
        try {
            List<String> ids = KafkaFutures.await(admin.listTransactions().all()).stream()
                    .map(TransactionListing::transactionalId)
                    .filter(id -> {
                        Matcher matcher = idPattern.matcher(id);
                        return matcher.matches() && subtaskFilter.test(Integer.parseInt(matcher.group(1)));
                    })
                    .toList();
            KafkaFutures.await(admin.fenceProducers(ids).all());
        } catch (KafkaException failure) {
            throw clients.translateException("abort the open transactions", failure);
        } finally {
            admin.close(Duration.ZERO);
        }
    }
}
