/** The events of a chaos run, and the thread that sends them. Independent of the faults. */
@NullMarked
package io.eventd.chaos.workload;

import org.jspecify.annotations.NullMarked;
