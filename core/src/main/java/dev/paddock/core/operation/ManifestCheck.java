package dev.paddock.core.operation;

import static dev.paddock.core.Reason.DOMAIN_NOT_ALLOWED;
import static dev.paddock.core.Reason.EXECUTABLE_NOT_ALLOWED;
import static dev.paddock.core.Reason.NETWORK_NOT_ALLOWED;
import static dev.paddock.core.Reason.OP_NOT_ALLOWED;
import static dev.paddock.core.Reason.PATH_NOT_WRITABLE;
import static dev.paddock.core.Reason.TOOL_NOT_ALLOWED;

import dev.paddock.core.Names;
import dev.paddock.core.Reason;
import dev.paddock.core.Refusal;
import dev.paddock.core.Text;
import dev.paddock.core.manifest.Manifest;
import dev.paddock.core.manifest.NetworkMode;
import dev.paddock.core.manifest.Sandbox;
import dev.paddock.core.manifest.SandboxMode;
import dev.paddock.core.net.Domain;
import dev.paddock.core.net.Url;
import dev.paddock.core.operation.Operation.ArtifactList;
import dev.paddock.core.operation.Operation.ArtifactRead;
import dev.paddock.core.operation.Operation.ArtifactWrite;
import dev.paddock.core.operation.Operation.BrowserStep;
import dev.paddock.core.operation.Operation.ExecArgv;
import java.util.List;
import java.util.Optional;

/** Judges an operation by the signed manifest and the run's modes. The shell judges it again inside the pod. */
public record ManifestCheck(Manifest manifest, Sandbox sandbox) {
    /** The folders of the workspace that a run may write to, as far as its mode allows. */
    public static final List<String> WRITABLE_FOLDERS = List.of("outputs", "tmp", "logs");

    public Optional<Refusal> refusal(Operation operation) {
        return listed(OP_NOT_ALLOWED, "operation", operation.name(), manifest.allowedOps())
                .or(() -> switch (operation) {
                    case ArtifactRead _, ArtifactList _ -> Optional.empty();
                    case ArtifactWrite write -> writable(write.path());
                    case ExecArgv exec ->
                        executable(exec.argv().getFirst())
                                .or(() -> network(exec.network()))
                                .or(() -> tools(exec.tools()));
                    case HttpRequest request ->
                        network(NetworkMode.PROXY_ONLY)
                                .or(() -> request.callsTool()
                                        ? tools(List.of(request.profile()))
                                        : domain(request.url(), manifest.networkPolicy()));
                    case BrowserStep step ->
                        step.action() == BrowserAction.NAVIGATE
                                ? refusalToBrowse(Url.parse(step.url()))
                                : network(NetworkMode.PROXY_ONLY);
                });
    }

    /** Judges where a browser is sent, and all that its pages then ask for. */
    public Optional<Refusal> refusalToBrowse(Url url) {
        return network(NetworkMode.PROXY_ONLY).or(() -> domain(url.toString(), manifest.networkPolicy()));
    }

    /** Judges what the child of an allowed command asks of the proxy. */
    public Optional<Refusal> refusal(ExecArgv command, HttpRequest call) {
        if (call.callsTool()) {
            return command.tools().contains(call.profile())
                    ? Optional.empty()
                    : Optional.of(TOOL_NOT_ALLOWED.because("the command's args.tools does not name %s; it names %s"
                            .formatted(Text.quoted(call.profile()), Names.listed(command.tools()))));
        }
        return command.network().exceeds(NetworkMode.PROXY_ONLY)
                ? domain(call.url(), command.network())
                : Optional.of(NETWORK_NOT_ALLOWED.because(
                        "a command with network proxy-only reaches its tools alone, and not %s"
                                .formatted(call.host())));
    }

    private Optional<Refusal> domain(String url, NetworkMode mode) {
        Url wanted = Url.parse(url);
        if (mode == NetworkMode.FULL
                || manifest.allowedDomains().stream()
                        .anyMatch(domain -> Domain.parse(domain).covers(wanted.endpoint()))) {
            return Optional.empty();
        }
        return Optional.of(DOMAIN_NOT_ALLOWED.because("manifest %s does not allow the domain %s; it allows %s"
                .formatted(manifest.name(), wanted.authority(), Names.listed(manifest.allowedDomains()))));
    }

    private Optional<Refusal> writable(WorkspacePath path) {
        if (sandbox.files() == SandboxMode.DANGER_FULL_ACCESS) {
            return Optional.empty();
        }
        List<String> folders = switch (sandbox.files()) {
            case WORKSPACE_WRITE -> WRITABLE_FOLDERS;
            case ARTIFACT_WRITE -> List.of("outputs");
            default -> List.of();
        };
        if (path.segments().size() > 1 && folders.contains(path.top())) {
            return Optional.empty();
        }
        return Optional.of(PATH_NOT_WRITABLE.because("%s is not writable in mode %s, which allows %s"
                .formatted(
                        Text.quoted(path.toString()),
                        sandbox.files(),
                        folders.isEmpty()
                                ? "no writes; name another mode in sandboxModes"
                                : "files beneath " + Names.listed(folders))));
    }

    private Optional<Refusal> executable(String name) {
        return sandbox.files() == SandboxMode.DANGER_FULL_ACCESS
                ? Optional.empty()
                : listed(EXECUTABLE_NOT_ALLOWED, "executable", name, manifest.allowedExecutables());
    }

    private Optional<Refusal> network(NetworkMode wanted) {
        if (wanted.exceeds(manifest.networkPolicy())) {
            return Optional.of(NETWORK_NOT_ALLOWED.because("network %s exceeds networkPolicy %s of manifest %s"
                    .formatted(wanted, manifest.networkPolicy(), manifest.name())));
        }
        if (wanted != NetworkMode.OFF && sandbox.network() == SandboxMode.NETWORK_OFF) {
            return Optional.of(NETWORK_NOT_ALLOWED.because(
                    "the run is in mode network-off; name network-proxy-only in sandboxModes to use the network"));
        }
        return Optional.empty();
    }

    private Optional<Refusal> tools(List<String> tools) {
        return tools.stream()
                .flatMap(tool -> listed(TOOL_NOT_ALLOWED, "tool", tool, manifest.allowedTools()).stream())
                .findFirst();
    }

    private Optional<Refusal> listed(Reason reason, String kind, String name, List<String> allowed) {
        return allowed.contains(name)
                ? Optional.empty()
                : Optional.of(reason.because("manifest %s does not allow the %s %s; it allows %s"
                        .formatted(manifest.name(), kind, Text.quoted(name), Names.listed(allowed))));
    }
}
