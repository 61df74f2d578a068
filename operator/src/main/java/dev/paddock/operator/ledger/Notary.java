package dev.paddock.operator.ledger;

import dev.paddock.core.receipt.Statement;

/** Signs with the operator's current key. It is called inside transactions, so it must not wait for anything. */
@FunctionalInterface
public interface Notary {
    /** Returns the DSSE envelope. */
    String sign(Statement statement);
}
