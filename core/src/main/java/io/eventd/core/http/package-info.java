/** The HTTP client for the servers that a pipeline file names: schema registries, search indexes and webhooks. */
@NullMarked
package io.eventd.core.http;

import org.jspecify.annotations.NullMarked;
