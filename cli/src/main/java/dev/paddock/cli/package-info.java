/** The {@code paddock} command: its frame, and one class for each subcommand. */
@NullMarked
package dev.paddock.cli;

import org.jspecify.annotations.NullMarked;
