/** {@code paddock doctor}: tries each layer of a live cluster, and reports the ones that don't hold. */
@NullMarked
package dev.paddock.cli.doctor;

import org.jspecify.annotations.NullMarked;
