/** Black-box tests of {@code paddock-shell}. They need the built binary and no cluster. */
package dev.paddock.e2e.shell;
