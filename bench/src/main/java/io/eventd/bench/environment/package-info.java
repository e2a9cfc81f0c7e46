/** The broker, processes and temporary pipelines of a benchmark, and their resource measurements. */
@NullMarked
package io.eventd.bench.environment;

import org.jspecify.annotations.NullMarked;
