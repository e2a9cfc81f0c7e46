/**
 * The plugin path, and the interfaces that plugins implement. {@link io.eventd.core.plugin.ScalarFunction} is public
 * API; the rest may change in any release.
 */
@NullMarked
package io.eventd.core.plugin;

import org.jspecify.annotations.NullMarked;
