package dev.paddock.core.manifest;

import static dev.paddock.core.Reason.SANDBOX_MODE_NOT_ALLOWED;

import dev.paddock.core.Names;
import java.util.Comparator;
import java.util.List;

/** The two modes that a run is under. */
public record Sandbox(SandboxMode files, SandboxMode network) {
    /** Settles a run's modes: those that it names, and of a kind that it doesn't name the strictest one listed. */
    public static Sandbox choose(List<SandboxMode> named, Manifest manifest) {
        for (SandboxMode mode : named) {
            if (!manifest.sandboxModes().contains(mode)) {
                throw SANDBOX_MODE_NOT_ALLOWED
                        .because("manifest %s does not list the mode %s; it lists %s"
                                .formatted(manifest.name(), mode, Names.listed(manifest.sandboxModes())))
                        .exception();
            }
        }
        return new Sandbox(
                choose(named, manifest, SandboxMode.READ_ONLY), choose(named, manifest, SandboxMode.NETWORK_OFF));
    }

    private static SandboxMode choose(List<SandboxMode> named, Manifest manifest, SandboxMode strictest) {
        List<SandboxMode> ofKind = sameKind(named, strictest);
        if (ofKind.size() > 1) {
            throw SANDBOX_MODE_NOT_ALLOWED
                    .because("the modes %s exclude each other; name one of them".formatted(Names.listed(ofKind)))
                    .exception();
        }
        return (ofKind.isEmpty() ? sameKind(manifest.sandboxModes(), strictest) : ofKind)
                .stream().min(Comparator.naturalOrder()).orElse(strictest);
    }

    private static List<SandboxMode> sameKind(List<SandboxMode> modes, SandboxMode example) {
        return modes.stream()
                .filter(mode -> mode.governsNetwork() == example.governsNetwork())
                .distinct()
                .toList();
    }

    public List<String> names() {
        return List.of(files.toString(), network.toString());
    }
}
