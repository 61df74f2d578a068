package dev.paddock.e2e.harness;

import java.util.concurrent.Callable;

/** Spares every test a {@code throws} clause: a checked exception in the harness only ever fails the test. */
public final class Unchecked {

    private Unchecked() {}

    public static <T> T call(Callable<T> action) {
        try {
            return action.call();
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
