/** The plugin that runs the models of {@code predict} on ONNX Runtime. No other module refers to it. */
@NullMarked
package io.eventd.onnx;

import org.jspecify.annotations.NullMarked;
