/** An administrator's commands: backup, restore and erasure. */
@NullMarked
package dev.paddock.cli.custody;

import org.jspecify.annotations.NullMarked;
