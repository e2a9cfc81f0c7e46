/** Schema ids in records, and the client that resolves them in a Confluent-compatible registry. */
@NullMarked
package io.eventd.formats.registry;

import org.jspecify.annotations.NullMarked;
