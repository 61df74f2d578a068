/** Reconciles RunnerManifests: whether the gate passes them, when they expire, and their pools. */
@NullMarked
package dev.paddock.operator.manifest;

import org.jspecify.annotations.NullMarked;
