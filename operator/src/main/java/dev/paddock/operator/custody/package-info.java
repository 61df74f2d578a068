/** How long records last: retention, erasure, backup and restore. */
@NullMarked
package dev.paddock.operator.custody;

import org.jspecify.annotations.NullMarked;
