/** Reconciles Orgs: the namespace, what must be in it, and the Org's status. */
@NullMarked
package dev.paddock.operator.org;

import org.jspecify.annotations.NullMarked;
