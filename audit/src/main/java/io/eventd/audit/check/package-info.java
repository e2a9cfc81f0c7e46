/** Joins the expected output with the contents of the topics, the journal and Redis. */
@NullMarked
package io.eventd.audit.check;

import org.jspecify.annotations.NullMarked;
