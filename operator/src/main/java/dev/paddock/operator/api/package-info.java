/** The HTTP API. Callers are Kubernetes identities, and their rights are RBAC in the Org's namespace. */
@NullMarked
package dev.paddock.operator.api;

import org.jspecify.annotations.NullMarked;
