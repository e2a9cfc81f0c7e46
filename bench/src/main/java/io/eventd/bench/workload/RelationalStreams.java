package io.eventd.bench.workload;

import java.util.List;

/** The streams of the workloads that relate rows to each other. Both systems filter before they shuffle. */
final class RelationalStreams {
    static final List<DerivedStream> LOOKUP =
            List.of(selectOrders(DatasetProfile.PLAIN, "userId, amount"), new DerivedStream("located", """
                    {from: orders, lookup: {customer: {table: customers, key: [userId]}}, \
                    fields: {province: customer.province}}""", """
                    SELECT o.rowTime, o.amount, c.province
                    FROM orders AS o LEFT JOIN customers FOR SYSTEM_TIME AS OF o.rowTime AS c ON o.userId = c.userId"""));

    /** An order has at most one payment, so SQL's join of all matches gives the same rows. */
    static final List<DerivedStream> JOIN =
            List.of(selectOrders(DatasetProfile.PLAIN, "id, amount"), new DerivedStream("settled", """
                    {from: orders, join: {payment: {from: payments, match: id = payment.orderId, within: 1m}}, \
                    fields: {outcome: "coalesce(payment.channel, 'unpaid')"}}""", """
                    SELECT o.rowTime, o.amount, COALESCE(p.channel, 'unpaid') AS outcome
                    FROM orders AS o LEFT JOIN payments AS p
                    ON o.id = p.orderId AND p.rowTime BETWEEN o.rowTime AND o.rowTime + INTERVAL '1' MINUTE"""));

    static final List<DerivedStream> SEQUENCE_WITH_LAG = selectRepeatedFailures("""
            SELECT rowTime, channel, amount FROM (
              SELECT *, LAG(status) OVER (PARTITION BY accountId ORDER BY rowTime) AS previousStatus FROM orders
            ) WHERE status = 'FAILED' AND previousStatus = 'FAILED'""");

    static final List<DerivedStream> SEQUENCE_WITH_PATTERN = selectRepeatedFailures("""
            SELECT matchTime AS rowTime, channel, amount FROM orders MATCH_RECOGNIZE (
              PARTITION BY accountId ORDER BY rowTime
              MEASURES MATCH_ROWTIME() AS matchTime, B.channel AS channel, B.amount AS amount
              AFTER MATCH SKIP TO NEXT ROW
              PATTERN (A B) DEFINE A AS A.status = 'FAILED', B AS B.status = 'FAILED')""");

    private RelationalStreams() {}

    private static DerivedStream selectOrders(DatasetProfile profile, String columns) {
        return new DerivedStream(
                "orders",
                "{from: %s, where: type = 'ORDER'}".formatted(profile.sourceName()),
                "SELECT rowTime, %s FROM `%s` WHERE `type` = 'ORDER'".formatted(columns, profile.sourceName()));
    }

    private static List<DerivedStream> selectRepeatedFailures(String sql) {
        return List.of(
                selectOrders(DatasetProfile.ACCOUNTS, "accountId, status, channel, amount"),
                new DerivedStream(
                        "repeated",
                        "{from: orders, sequence: {by: [accountId]}, where: status = 'FAILED' and lag(status) = 'FAILED'}",
                        sql));
    }
}
