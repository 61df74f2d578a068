package dev.paddock.image;

import dev.paddock.core.RefusedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Pushes the operator's image, and prints {@code REPOSITORY@sha256:…}. */
public final class OperatorImage {
    private OperatorImage() {}

    public static void main(String[] arguments) throws IOException {
        try {
            boolean insecure = arguments.length == 3 && arguments[2].equals("--insecure-registry");
            if (arguments.length != 2 && !insecure) {
                throw Problem.of("usage: OperatorImage QUARKUS_APP_FOLDER REFERENCE [--insecure-registry]");
            }
            Path app = Path.of(arguments[0]);
            if (!Files.isRegularFile(app.resolve("quarkus-run.jar"))) {
                throw Problem.of("%s has no quarkus-run.jar; package the operator first", app);
            }
            var registries = Registries.of(System.getenv(), insecure);
            System.out.println(JavaImage.push(
                    app, List.of("-jar", "/app/quarkus-run.jar"), arguments[1], registries, Cache.of(System.getenv())));
        } catch (RefusedException e) {
            System.err.println(e.getMessage());
            System.exit(1);
        }
    }
}
