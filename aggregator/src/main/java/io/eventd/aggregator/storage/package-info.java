/** Files and locks in a local directory or in an object store, through Flink's file systems. */
@NullMarked
package io.eventd.aggregator.storage;

import org.jspecify.annotations.NullMarked;
