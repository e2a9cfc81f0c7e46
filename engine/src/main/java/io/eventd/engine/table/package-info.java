/** The operator that keeps a table's current rows, and the rules that order its changes. */
@NullMarked
package io.eventd.engine.table;

import org.jspecify.annotations.NullMarked;
