/** The operator's HTTP API, reached through the API server's service proxy with any kubeconfig. */
@NullMarked
package dev.paddock.cli.api;

import org.jspecify.annotations.NullMarked;
