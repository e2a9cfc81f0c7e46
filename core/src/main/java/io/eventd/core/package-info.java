/** What every module uses: the expected exceptions, the documented limits, polling, and outage logging. */
@NullMarked
package io.eventd.core;

import org.jspecify.annotations.NullMarked;
