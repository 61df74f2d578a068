package dev.paddock.e2e.harness;

import org.jspecify.annotations.Nullable;

/** The image of the CLI that was built, pushed once for all tests. */
public final class CliImage {
    private static @Nullable String reference;

    private CliImage() {}

    /** {@code REPOSITORY@sha256:…}. */
    public static synchronized String pushed() {
        if (reference == null) {
            reference = Command.run(
                            "java",
                            "-cp",
                            Env.file("cli/target/paddock/lib") + "/*",
                            "dev.paddock.image.CliImage",
                            Env.file("cli/target/paddock").toString(),
                            Env.get("PADDOCK_REGISTRY") + "/e2e/cli")
                    .succeeded()
                    .strip();
        }
        return reference;
    }
}
