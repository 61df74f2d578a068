/** Reconciles CapabilityGrants: passes decisions to the operations that wait, vets standing grants, and sends notices. */
@NullMarked
package dev.paddock.operator.grant;

import org.jspecify.annotations.NullMarked;
