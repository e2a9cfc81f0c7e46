/** The Avro input format: records with a schema from a registry or a file, and container files. */
@NullMarked
package io.eventd.formats.avro;

import org.jspecify.annotations.NullMarked;
