/** How commands print: for people, or as JSON. */
@NullMarked
package dev.paddock.cli.print;

import org.jspecify.annotations.NullMarked;
