/** The files of a release, and putting its images into a registry. */
@NullMarked
package dev.paddock.cli.release;

import org.jspecify.annotations.NullMarked;
