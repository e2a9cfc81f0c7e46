/** The parts of a table's record that are not its row: the record key, and Debezium's envelope. */
@NullMarked
package io.eventd.formats.table;

import org.jspecify.annotations.NullMarked;
