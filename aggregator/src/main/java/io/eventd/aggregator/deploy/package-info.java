/**
 * Plans and submits jobs, upgrades a running job, and restores the previous job if the new one completes no checkpoint.
 */
@NullMarked
package io.eventd.aggregator.deploy;

import org.jspecify.annotations.NullMarked;
