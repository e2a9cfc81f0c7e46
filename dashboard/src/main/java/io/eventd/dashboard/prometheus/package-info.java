/** {@code /api/prometheus}: each metric's current results as gauges. */
@NullMarked
package io.eventd.dashboard.prometheus;

import org.jspecify.annotations.NullMarked;
