/** The views of one metric: a sorted table of its groups, their series over windows, and why results are absent. */
@NullMarked
package io.eventd.dashboard.view;

import org.jspecify.annotations.NullMarked;
