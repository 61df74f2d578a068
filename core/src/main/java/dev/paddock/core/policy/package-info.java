/** An Org's policy: its CEL rules and the decisions that they make, and its tools. */
@NullMarked
package dev.paddock.core.policy;

import org.jspecify.annotations.NullMarked;
