/** Compares the index of each search target with the results topics. It shares no code with the target. */
@NullMarked
package io.eventd.audit.search;

import org.jspecify.annotations.NullMarked;
