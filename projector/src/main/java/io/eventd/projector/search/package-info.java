/** The target that keeps one document for each result in an index of OpenSearch or Elasticsearch, through the bulk API. */
@NullMarked
package io.eventd.projector.search;

import org.jspecify.annotations.NullMarked;
