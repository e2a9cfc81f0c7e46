/** External sorting, so that an audit of any size fits in a small heap. */
@NullMarked
package io.eventd.audit.sort;

import org.jspecify.annotations.NullMarked;
