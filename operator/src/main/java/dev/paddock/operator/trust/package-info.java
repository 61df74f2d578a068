/** The current Orgs and manifests, as the gate sees them. */
@NullMarked
package dev.paddock.operator.trust;

import org.jspecify.annotations.NullMarked;
