/** The words that every part of Paddock shares: digests, reasons and strict JSON. */
@NullMarked
package dev.paddock.core;

import org.jspecify.annotations.NullMarked;
