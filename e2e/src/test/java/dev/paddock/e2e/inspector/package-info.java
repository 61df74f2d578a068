/** The Inspector, through {@code paddock ui} and Debian's Chromium. */
package dev.paddock.e2e.inspector;
