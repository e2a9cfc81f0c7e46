/** The audit report: matches, discrepancies and unverifiable outputs. */
@NullMarked
package io.eventd.audit.report;

import org.jspecify.annotations.NullMarked;
