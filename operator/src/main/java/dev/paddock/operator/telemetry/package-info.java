/** What the operator tells monitoring: Prometheus metrics, OpenTelemetry spans, and a log line for what has ended. */
@NullMarked
package dev.paddock.operator.telemetry;

import org.jspecify.annotations.NullMarked;
