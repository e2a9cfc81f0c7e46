/** The HTTP server: authentication, and the routes to the API, the event stream, the page, metrics and health. */
@NullMarked
package io.eventd.dashboard;

import org.jspecify.annotations.NullMarked;
