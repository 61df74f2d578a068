package dev.paddock.image;

import java.io.IOException;

/** Makes the operator's image, from {@code operator/target/quarkus-app}. */
public final class OperatorImage {
    private OperatorImage() {}

    public static void main(String[] arguments) throws IOException {
        JavaImage.make("quarkus-run.jar", arguments);
    }
}
