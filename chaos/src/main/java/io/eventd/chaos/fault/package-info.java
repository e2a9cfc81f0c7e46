/**
 * The faults and their schedule. Each fault injects a failure, verifies its effect, and removes it. To add one,
 * implement {@link io.eventd.chaos.fault.Fault} and register it in {@link io.eventd.chaos.fault.Faults}.
 */
@NullMarked
package io.eventd.chaos.fault;

import org.jspecify.annotations.NullMarked;
