package dev.paddock.cli.kube;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.cli.kube.Kubeconfig.Section;
import dev.paddock.core.Json;
import java.io.Console;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Runs a kubeconfig's credential plugin, such as {@code aws eks get-token}. */
final class ExecPlugin {
    private ExecPlugin() {}

    static Credentials run(Kubeconfig config) throws IOException {
        Section exec = config.user().child("exec");
        String name = exec.text("command").orElse("");
        var argv =
                new ArrayList<>(List.of(name.contains("/") ? exec.resolve(name).toString() : name));
        exec.fields().path("args").forEach(argument -> argv.add(argument.asText()));
        // Without a terminal, standard input belongs to the command: a plugin must not consume it.
        boolean interactive = !exec.text("interactiveMode").orElse("").equals("Never")
                && Optional.ofNullable(System.console())
                        .filter(Console::isTerminal)
                        .isPresent();
        var builder = new ProcessBuilder(argv)
                .redirectInput(interactive ? Redirect.INHERIT : Redirect.PIPE)
                .redirectError(Redirect.INHERIT);
        for (JsonNode variable : exec.fields().path("env")) {
            builder.environment()
                    .put(variable.path("name").asText(), variable.path("value").asText());
        }
        builder.environment()
                .put("KUBERNETES_EXEC_INFO", request(config, exec, interactive).toString());
        Process process;
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new IOException(
                    "the kubeconfig's credential plugin %s can't be started. %s"
                            .formatted(name, exec.text("installHint").orElse("Install it, or put it on PATH")),
                    e);
        }
        process.getOutputStream().close();
        byte[] answer = process.getInputStream().readAllBytes();
        int code = process.onExit().join().exitValue();
        if (code != 0) {
            throw new IOException("the kubeconfig's credential plugin %s exited with %d".formatted(name, code));
        }
        return read(answer)
                .orElseThrow(() -> new IOException(
                        "the kubeconfig's credential plugin %s printed no ExecCredential".formatted(name)));
    }

    private static ObjectNode request(Kubeconfig config, Section exec, boolean interactive) throws IOException {
        ObjectNode request = Json.object()
                .put("kind", "ExecCredential")
                .put("apiVersion", exec.text("apiVersion").orElse(""));
        ObjectNode spec = request.putObject("spec").put("interactive", interactive);
        if (exec.fields().path("provideClusterInfo").asBoolean()) {
            JsonNode fields = config.cluster().fields();
            ObjectNode cluster = spec.putObject("cluster");
            for (String field : List.of("server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url")) {
                fields.optional(field).ifPresent(value -> cluster.set(field, value));
            }
            config.cluster()
                    .bytes("certificate-authority")
                    .ifPresent(pem -> cluster.put("certificate-authority-data", pem));
            for (JsonNode extension : fields.path("extensions")) {
                if (extension.path("name").asText().equals("client.authentication.k8s.io/exec")) {
                    cluster.set("config", extension.path("extension"));
                }
            }
        }
        return request;
    }

    /** Says nothing of what is wrong, since a parser's message would quote the credential. */
    private static Optional<Credentials> read(byte[] answer) throws IOException {
        try {
            var status = new Section(Json.MAPPER.readTree(answer).path("status"), Path.of(""));
            Optional<Tls.Identity> identity = status.text("clientCertificateData")
                    .map(certificate -> new Tls.Identity(
                            certificate.getBytes(UTF_8),
                            status.text("clientKeyData").orElse("").getBytes(UTF_8)));
            Instant expiresAt =
                    status.text("expirationTimestamp").map(Instant::parse).orElse(Instant.MAX);
            return Optional.of(new Credentials(status.text("token"), identity, expiresAt))
                    .filter(credentials -> credentials.token().isPresent() || identity.isPresent());
        } catch (JsonProcessingException | DateTimeParseException _) {
            return Optional.empty();
        }
    }
}
