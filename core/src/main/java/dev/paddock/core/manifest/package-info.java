/** The signed manifest, its lifetime, and the gate that decides whether it may start runs. */
@NullMarked
package dev.paddock.core.manifest;

import org.jspecify.annotations.NullMarked;
