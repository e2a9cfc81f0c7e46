/** Starts a pipeline's services, propagates their failures, and stops them in order. */
@NullMarked
package io.eventd.cli.service;

import org.jspecify.annotations.NullMarked;
