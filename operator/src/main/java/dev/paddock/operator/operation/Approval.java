package dev.paddock.operator.operation;

import java.time.Instant;

/** Someone's yes to an operation, which is spent in the transaction that dispatches it. */
record Approval(String grant, String grantUid, long maxUses, String decidedBy, Instant decidedAt, boolean standing) {}
