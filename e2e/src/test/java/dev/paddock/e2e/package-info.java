/** Black-box tests of the installed chart. {@code ./dev e2e} runs the classes named *IT. */
@NullMarked
package dev.paddock.e2e;

import org.jspecify.annotations.NullMarked;
