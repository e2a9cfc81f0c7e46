package io.eventd.chaos;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.InitProducerIdRequest;
import org.apache.kafka.common.requests.InitProducerIdResponse;
import org.apache.kafka.common.requests.RequestHeader;

/** Bumps a transactional id's epoch with raw requests. Kafka's clients manage only a few of the 32,767 per second. */
final class ProducerEpochBumper {
    private static final short API_VERSION = 4;

    private ProducerEpochBumper() {}

    static void bumpEpoch(String bootstrap, String transactionalId, int targetEpoch) {
        RequestHeader header = new RequestHeader(ApiKeys.INIT_PRODUCER_ID, API_VERSION, "epochs", 0);
        ByteBuffer request = new InitProducerIdRequest.Builder(new InitProducerIdRequestData()
                        .setTransactionalId(transactionalId)
                        .setTransactionTimeoutMs(10_000))
                .build(API_VERSION)
                .serializeWithHeader(header);
        byte[] frame = ByteBuffer.allocate(Integer.BYTES + request.remaining())
                .putInt(request.remaining())
                .put(request)
                .array();
        int port = Integer.parseInt(bootstrap.substring(bootstrap.lastIndexOf(':') + 1));
        try (Socket broker = new Socket(InetAddress.getLoopbackAddress(), port)) {
            DataInputStream in = new DataInputStream(broker.getInputStream());
            // While an open transaction is being aborted, the response is an error with epoch -1.
            for (int epoch = -1; epoch < targetEpoch; ) {
                broker.getOutputStream().write(frame);
                ByteBuffer response = ByteBuffer.wrap(in.readNBytes(in.readInt()));
                epoch = ((InitProducerIdResponse) AbstractResponse.parseResponse(response, header))
                        .data()
                        .producerEpoch();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
