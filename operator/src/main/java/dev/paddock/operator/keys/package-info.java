/** The operator's keys and certificates: the gateway's, the capability key, and the API's. */
@NullMarked
package dev.paddock.operator.keys;

import org.jspecify.annotations.NullMarked;
