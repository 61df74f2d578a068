/** The events of a run, and the hash chain that links them. */
@NullMarked
package dev.paddock.core.ledger;

import org.jspecify.annotations.NullMarked;
