/** An auditor's commands: they fetch receipts, keys and exports, and verify them offline. */
@NullMarked
package dev.paddock.cli.audit;

import org.jspecify.annotations.NullMarked;
