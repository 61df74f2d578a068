/** Offline verification from the command line, and the trusted root that it needs. */
@NullMarked
package dev.paddock.cli.verify;

import org.jspecify.annotations.NullMarked;
