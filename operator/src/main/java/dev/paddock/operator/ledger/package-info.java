/** The ledger: the durable record of runs, from which statuses are projected. */
@NullMarked
package dev.paddock.operator.ledger;

import org.jspecify.annotations.NullMarked;
