/** Takes credentials, patterns and JSON fields out of text and streams. */
@NullMarked
package dev.paddock.core.redact;

import org.jspecify.annotations.NullMarked;
