/** The commands that start runs, follow them and fetch what they left. Text from a run never drives the terminal. */
@NullMarked
package dev.paddock.cli.run;

import org.jspecify.annotations.NullMarked;
