/** Tries an Org's policy on example operations, without a cluster. */
@NullMarked
package dev.paddock.cli.policy;

import org.jspecify.annotations.NullMarked;
