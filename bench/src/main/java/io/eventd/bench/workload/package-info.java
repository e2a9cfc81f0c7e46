/** The benchmark input: seeded events, and the pipeline file from which every system's job is derived. */
@NullMarked
package io.eventd.bench.workload;

import org.jspecify.annotations.NullMarked;
