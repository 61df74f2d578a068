/**
 * Builds container images without a Docker daemon. A {@link dev.paddock.image.Tree} shows the files to choose from, a
 * {@link dev.paddock.image.Closure} picks what a program needs, and those files become the layers of an
 * {@link dev.paddock.image.Image}.
 */
@NullMarked
package dev.paddock.image;

import org.jspecify.annotations.NullMarked;
