/**
 * The CLI's connection to Kubernetes. A command mixes in {@link dev.paddock.cli.kube.KubeOptions}, and asks it for the
 * API server and the Org. Objects are JSON trees: a typed client takes longer to load than a whole run takes.
 */
@NullMarked
package dev.paddock.cli.kube;

import org.jspecify.annotations.NullMarked;
