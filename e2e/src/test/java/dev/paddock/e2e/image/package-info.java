/** Images that users build, and {@code paddock doctor}, which runs in one. */
@NullMarked
package dev.paddock.e2e.image;

import org.jspecify.annotations.NullMarked;
