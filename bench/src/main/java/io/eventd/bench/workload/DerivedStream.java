package io.eventd.bench.workload;

/**
 * A stream of a workload, in eventd's form and in Flink SQL's.
 *
 * @param yaml its settings, as a flow mapping
 * @param sql the equivalent query on the tables of the sources; it keeps their time columns
 */
public record DerivedStream(String name, String yaml, String sql) {}
