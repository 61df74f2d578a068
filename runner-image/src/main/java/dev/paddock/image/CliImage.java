package dev.paddock.image;

import java.io.IOException;

/** Makes an image of the CLI, from {@code cli/target/paddock}. */
public final class CliImage {
    private CliImage() {}

    public static void main(String[] arguments) throws IOException {
        JavaImage.make("lib/paddock.jar", arguments);
    }
}
