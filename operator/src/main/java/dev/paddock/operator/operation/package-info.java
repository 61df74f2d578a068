/** Runs, from acceptance to their last entry, and the one path that every operation takes: parse, manifest check, Org policy, approval, record, dispatch, redact, record, answer. */
@NullMarked
package dev.paddock.operator.operation;

import org.jspecify.annotations.NullMarked;
