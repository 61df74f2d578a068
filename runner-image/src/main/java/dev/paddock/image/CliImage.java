package dev.paddock.image;

import java.io.IOException;

/** Pushes an image of the CLI, from {@code cli/target/paddock}. */
public final class CliImage {
    private CliImage() {}

    public static void main(String[] arguments) throws IOException {
        JavaImage.push("lib/paddock.jar", arguments);
    }
}
