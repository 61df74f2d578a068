/** Receipts, custody of the records, and what is left of them after faults. */
@NullMarked
package dev.paddock.e2e.evidence;

import org.jspecify.annotations.NullMarked;
