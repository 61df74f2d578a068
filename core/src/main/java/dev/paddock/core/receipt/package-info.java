/** Receipts, tombstones and exports: what the operator signs about an Org's records, and how anyone checks it. */
@NullMarked
package dev.paddock.core.receipt;

import org.jspecify.annotations.NullMarked;
