/** The typed operations: how they are read, and how they are checked against a manifest. */
@NullMarked
package dev.paddock.core.operation;

import org.jspecify.annotations.NullMarked;
