package dev.paddock.operator.mcp;

import static dev.paddock.core.Reason.INVALID_REQUEST;

import dev.paddock.core.manifest.SandboxMode;
import dev.paddock.operator.api.Query;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a client's URL names. */
record Target(String org, String manifest, List<SandboxMode> modes) {

    static Target of(@Nullable String org, @Nullable String manifest, List<String> modes) {
        if (org == null || manifest == null) {
            throw INVALID_REQUEST
                    .because("name the Org and the manifest in the URL, as in /mcp?org=acme&manifest=toolbox")
                    .exception();
        }
        return new Target(
                org,
                manifest,
                modes.stream()
                        .map(mode -> Query.parsed("mode", mode, SandboxMode::parse))
                        .distinct()
                        .toList());
    }
}
