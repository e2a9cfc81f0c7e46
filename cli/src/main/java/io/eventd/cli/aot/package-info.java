/** Builds the AOT cache from which the launcher starts Java: a training run, and the file that Java creates from it. */
@NullMarked
package io.eventd.cli.aot;

import org.jspecify.annotations.NullMarked;
