/** Offline verification of what cosign signs. */
@NullMarked
package dev.paddock.core.signature;

import org.jspecify.annotations.NullMarked;
