package io.eventd.aggregator.sink;

import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.connector.kafka.sink.KafkaCommittable;
import org.jspecify.annotations.Nullable;

/**
 * Fails the job on any commit failure, where Flink's KafkaCommitter would log a lost transaction and continue. It
 * commits nothing after a failure.
 */
final class StrictCommitter implements Committer<PendingCommittable> {
    private final Committer<KafkaCommittable> delegate;
    private @Nullable IOException failure;

    StrictCommitter(Committer<KafkaCommittable> delegate) {
        this.delegate = delegate;
    }

    @Override
    public void commit(Collection<CommitRequest<PendingCommittable>> requests)
            throws IOException, InterruptedException {
        for (CommitRequest<PendingCommittable> request : requests) {
            KafkaCommittable committable = request.getCommittable().kafkaCommittable();
            if (committable == null) {
                continue;
            }
            // A failed task runs briefly before it is cancelled, and may be notified of another completed checkpoint.
            if (failure == null) {
                delegate.commit(List.of(new SingleAttemptRequest(committable)));
            }
            if (failure != null) {
                throw failure;
            }
            request.getCommittable().onCommitted().run();
        }
    }

    @Override
    public void close() throws Exception {
        delegate.close();
    }

    private final class SingleAttemptRequest implements CommitRequest<KafkaCommittable> {
        private final KafkaCommittable committable;

        SingleAttemptRequest(KafkaCommittable committable) {
            this.committable = committable;
        }

        private void recordFailure(@Nullable Throwable cause) {
            failure = new IOException(
                    "Kafka did not confirm the transaction " + committable.getTransactionalId()
                            + ". The job restarts, and replays the uncommitted output from the outbox.",
                    cause);
        }

        @Override
        public KafkaCommittable getCommittable() {
            return committable;
        }

        @Override
        public int getNumberOfRetries() {
            return 0;
        }

        @Override
        public void signalFailedWithKnownReason(Throwable cause) {
            recordFailure(cause);
        }

        @Override
        public void signalFailedWithUnknownReason(Throwable cause) {
            recordFailure(cause);
        }

        @Override
        public void retryLater() {
            recordFailure(null);
        }

        @Override
        public void updateAndRetryLater(KafkaCommittable updated) {
            recordFailure(null);
        }

        @Override
        public void signalAlreadyCommitted() {}
    }
}
