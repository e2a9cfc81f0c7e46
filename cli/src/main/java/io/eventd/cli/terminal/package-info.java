/** Terminal output: standard output and error, tables, progress bars and the escaping of control characters. */
@NullMarked
package io.eventd.cli.terminal;

import org.jspecify.annotations.NullMarked;
