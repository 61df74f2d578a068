/** {@code browser_step} on the stock {@code browser} image, against pages that a pod serves. */
package dev.paddock.e2e.browser;
