package dev.paddock.operator.pool;

import dev.paddock.core.Digest;
import dev.paddock.operator.gateway.Report;
import dev.paddock.operator.gateway.Runner;
import dev.paddock.operator.trust.Admitted;

/**
 * A registered pod, handed to one run. Releasing its runner deletes it.
 *
 * @param admitted the manifest as the gate passed it at this moment
 * @param loaded the hash of the manifest that the runner holds, which {@code admitted} may renew
 */
public record Lease(String pod, String podUid, Runner runner, Report report, Admitted admitted, Digest loaded) {}
