/** How the operator talks to Kubernetes: its client, settings, statuses, Events, Secrets and admission probes. */
@NullMarked
package dev.paddock.operator.kube;

import org.jspecify.annotations.NullMarked;
