/** URLs, hosts and addresses in one spelling, and the checks on them. Nothing here touches the network. */
@NullMarked
package dev.paddock.core.net;

import org.jspecify.annotations.NullMarked;
