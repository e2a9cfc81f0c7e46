/** The scope of an audit: the committed checkpoint, the retained offsets, and the metric versions of each epoch. */
@NullMarked
package io.eventd.audit.scope;

import org.jspecify.annotations.NullMarked;
