/** The operator's end of the runner channel: registration, capabilities and reconnecting. docs/channel.md is the protocol. */
@NullMarked
package dev.paddock.operator.gateway;

import org.jspecify.annotations.NullMarked;
