/** What the formats with a schema share: plans that are compiled from a writer schema, and value conversion. */
@NullMarked
package io.eventd.formats.schema;

import org.jspecify.annotations.NullMarked;
