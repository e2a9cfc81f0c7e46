/** Plans how a changed pipeline file affects existing state and results. Planning has no side effects. */
@NullMarked
package io.eventd.core.upgrade;

import org.jspecify.annotations.NullMarked;
