/** Paddock as a platform engineer meets it: the manual, GitOps, monitoring and upgrades. */
package dev.paddock.e2e.operating;
