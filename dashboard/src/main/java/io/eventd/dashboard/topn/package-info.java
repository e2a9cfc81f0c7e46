/** Sorts the groups of a metric: by a scan in bounded memory, or from a cache of the top groups. */
@NullMarked
package io.eventd.dashboard.topn;

import org.jspecify.annotations.NullMarked;
