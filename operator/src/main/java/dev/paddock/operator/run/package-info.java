/** Reconciles SandboxRuns: hands them to the operation path, and shows what the ledger says as status and Events. */
@NullMarked
package dev.paddock.operator.run;

import org.jspecify.annotations.NullMarked;
