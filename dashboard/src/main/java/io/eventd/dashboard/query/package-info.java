/** The query API: parameter validation, pagination, and JSON and CSV output. */
@NullMarked
package io.eventd.dashboard.query;

import org.jspecify.annotations.NullMarked;
