/** Keeps web pages from using the REST API of a managed Flink cluster, which has no authentication. */
@NullMarked
package io.eventd.aggregator.rest;

import org.jspecify.annotations.NullMarked;
