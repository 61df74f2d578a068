/** Starts the cluster where Docker runs. */
@NullMarked
package dev.paddock.e2e.cluster;

import org.jspecify.annotations.NullMarked;
