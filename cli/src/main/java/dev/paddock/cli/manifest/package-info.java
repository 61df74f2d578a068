/** {@code paddock manifest}: signs RunnerManifests in their files, and judges them as the operator will. */
@NullMarked
package dev.paddock.cli.manifest;

import org.jspecify.annotations.NullMarked;
