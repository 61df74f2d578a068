/** Signing, registration, expiry, revocation and rotation, on the cluster. */
package dev.paddock.e2e.trust;
