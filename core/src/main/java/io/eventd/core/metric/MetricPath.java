package io.eventd.core.metric;

import io.eventd.core.stream.RowStream;

/** A metric compiled for one path from a source. Over a union, a metric can have several paths from the same source. */
public record MetricPath(RowStream rows, CompiledMetric metric) {}
