/** Runner pods: their spec, the pool of each manifest, and what becomes of them. Cold and warm pods are the same thing. */
@NullMarked
package dev.paddock.operator.pool;

import org.jspecify.annotations.NullMarked;
