/** What tests need to use an installed Paddock from outside: kubectl, Helm, cosign, the resources and the HTTP API. */
@NullMarked
package dev.paddock.e2e.harness;

import org.jspecify.annotations.NullMarked;
