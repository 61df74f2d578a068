/** Takes the steps of {@code browser_step} over a Chromium's DevTools pipe. It trusts neither the page nor Chromium. */
@NullMarked
package dev.paddock.operator.browser;

import org.jspecify.annotations.NullMarked;
