/**
 * The stored form of journal entries and configuration, in format version 1, and its mapping to the domain types.
 * Every JSON name is explicit, so renaming a Java identifier never changes what is stored.
 */
@NullMarked
package io.eventd.core.stored;

import org.jspecify.annotations.NullMarked;
