/** The first stage: decodes input records, advances stream time, and passes the events to local aggregation. */
@NullMarked
package io.eventd.engine.ingest;

import org.jspecify.annotations.NullMarked;
