/** The bytes of artifacts, addressed by hash within an Org. */
@NullMarked
package dev.paddock.operator.artifact;

import org.jspecify.annotations.NullMarked;
