/** Everything that leaves the cluster for an Org: tool calls with their credentials, the children's proxy, webhooks. */
@NullMarked
package dev.paddock.operator.egress;

import org.jspecify.annotations.NullMarked;
