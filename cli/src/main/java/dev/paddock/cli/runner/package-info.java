/** {@code paddock runner}: builds runner images. */
@NullMarked
package dev.paddock.cli.runner;

import org.jspecify.annotations.NullMarked;
