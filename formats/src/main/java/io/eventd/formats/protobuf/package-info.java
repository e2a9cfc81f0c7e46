/** The Protobuf input format: messages with a schema from a registry or a {@code .proto} file. */
@NullMarked
package io.eventd.formats.protobuf;

import org.jspecify.annotations.NullMarked;
