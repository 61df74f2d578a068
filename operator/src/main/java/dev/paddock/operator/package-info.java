/** Starts the parts of the operator in order, and reports their health. */
@NullMarked
package dev.paddock.operator;

import org.jspecify.annotations.NullMarked;
