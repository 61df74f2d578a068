/** {@code paddock ui}: lets one browser on this machine see the operator's Inspector as the kubeconfig's user. */
@NullMarked
package dev.paddock.cli.ui;

import org.jspecify.annotations.NullMarked;
