package dev.paddock.e2e.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Command;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.stream.Stream;

/** Someone with the CLI, a folder, and the public keys as they were when they began. */
public final class Auditor {
    private final Path folder = Env.scratch();
    private final String keys = save("keys.pub", paddock("keys").succeeded());

    public static Command paddock(String... words) {
        return Command.run(
                "", Stream.concat(Stream.of("paddock"), Stream.of(words)).toList());
    }

    public String keys() {
        return keys;
    }

    /** Returns the file's path. */
    public String save(String name, String text) {
        return Unchecked.call(() -> Files.writeString(folder.resolve(name), text))
                .toString();
    }

    /** What an Org's export holds, once it has verified. */
    JsonNode audit(TestOrg org) {
        return Json.parse(verify(export(org), "-o", "json").succeeded());
    }

    static String export(TestOrg org) {
        return paddock("audit", "export", "--org", org.name()).succeeded();
    }

    Command verify(String text, String... options) {
        return paddock(
                Stream.concat(Stream.of("verify", "receipt", save("signed", text), "--key", keys), Stream.of(options))
                        .toArray(String[]::new));
    }

    /** What an envelope says, whoever signed it. */
    static JsonNode predicate(JsonNode envelope) {
        return Json.parse(new String(
                        Base64.getDecoder().decode(envelope.path("payload").asText()), UTF_8))
                .path("predicate");
    }
}
