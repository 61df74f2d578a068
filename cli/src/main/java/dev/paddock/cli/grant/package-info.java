/** Shows and decides CapabilityGrants, with the user's own Kubernetes credentials. */
@NullMarked
package dev.paddock.cli.grant;

import org.jspecify.annotations.NullMarked;
