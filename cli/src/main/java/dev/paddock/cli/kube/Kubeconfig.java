package dev.paddock.cli.kube;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.paddock.cli.file.ResourceFile;
import dev.paddock.core.Json;
import dev.paddock.core.Text;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One context of a kubeconfig, chosen as kubectl chooses it. */
record Kubeconfig(Section cluster, Section user, Optional<String> namespace, Map<String, String> environment) {
    private static final Path SERVICE_ACCOUNT = Path.of("/var/run/secrets/kubernetes.io/serviceaccount");

    /** Some fields, and the file that they stand in. Its folder is where their relative paths start. */
    record Section(JsonNode fields, Path file) {
        Optional<String> text(String name) {
            return Optional.of(fields.path(name).asText("")).filter(text -> !text.isEmpty());
        }

        Section child(String name) {
            return new Section(fields.path(name), file);
        }

        Path resolve(String path) {
            return file.toAbsolutePath().resolveSibling(path);
        }

        /** The bytes of {@code NAME-data}, or else of the file that {@code NAME} gives. */
        Optional<byte[]> bytes(String name) throws IOException {
            Optional<String> data = text(name + "-data");
            if (data.isEmpty()) {
                Optional<String> path = text(name);
                return path.isEmpty() ? Optional.empty() : Optional.of(Files.readAllBytes(resolve(path.get())));
            }
            try {
                return Optional.of(Base64.getDecoder().decode(data.get().replaceAll("\\s", "")));
            } catch (IllegalArgumentException _) {
                throw new IOException("%s: %s-data is not base64".formatted(file, name));
            }
        }
    }

    static Kubeconfig load(Optional<Path> file, Optional<String> context, Map<String, String> environment)
            throws IOException {
        List<Path> paths = file.map(List::of).orElseGet(() -> usualPaths(environment));
        var files = new ArrayList<Section>();
        for (Path path : paths) {
            if (file.isPresent() || Files.exists(path)) {
                ResourceFile.read(path).resources().stream()
                        .limit(1)
                        .forEach(document -> files.add(new Section(document.tree(), path)));
            }
        }
        Optional<String> name = context.or(() -> files.stream()
                .flatMap(each -> each.text("current-context").stream())
                .findFirst());
        if (name.isEmpty()) {
            if (file.isEmpty() && environment.containsKey("KUBERNETES_SERVICE_HOST")) {
                return ofThisPod(environment);
            }
            throw new IOException("%s names no current context; pass --kubeconfig or --context"
                    .formatted(String.join(
                            File.pathSeparator,
                            paths.stream().map(Path::toString).toList())));
        }
        Section chosen = named(files, "context", name.get());
        Optional<String> user = chosen.text("user");
        return new Kubeconfig(
                named(files, "cluster", chosen.text("cluster").orElse("")),
                user.isPresent()
                        ? named(files, "user", user.get())
                        : new Section(MissingNode.getInstance(), chosen.file()),
                chosen.text("namespace"),
                environment);
    }

    private static List<Path> usualPaths(Map<String, String> environment) {
        String list = environment.getOrDefault("KUBECONFIG", "");
        return list.isEmpty()
                ? List.of(Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")), ".kube/config"))
                : Arrays.stream(list.split(File.pathSeparator))
                        .filter(path -> !path.isEmpty())
                        .map(Path::of)
                        .toList();
    }

    /** The first file that has the name wins. */
    private static Section named(List<Section> files, String kind, String name) throws IOException {
        for (Section file : files) {
            for (JsonNode entry : file.fields().path(kind + "s")) {
                if (entry.path("name").asText().equals(name)) {
                    return new Section(entry.path(kind), file.file());
                }
            }
        }
        throw new IOException("the kubeconfig has no %s %s; \"kubectl config view\" shows what it has"
                .formatted(kind, Text.quoted(name)));
    }

    private static Kubeconfig ofThisPod(Map<String, String> environment) throws IOException {
        String host = environment.getOrDefault("KUBERNETES_SERVICE_HOST", "");
        String server = "https://%s:%s"
                .formatted(
                        host.contains(":") ? "[" + host + "]" : host,
                        environment.getOrDefault("KUBERNETES_SERVICE_PORT", "443"));
        Path namespace = SERVICE_ACCOUNT.resolve("namespace");
        return new Kubeconfig(
                new Section(Json.object().put("server", server).put("certificate-authority", "ca.crt"), namespace),
                new Section(Json.object().put("tokenFile", "token"), namespace),
                Optional.of(Files.readString(namespace).strip()),
                environment);
    }
}
