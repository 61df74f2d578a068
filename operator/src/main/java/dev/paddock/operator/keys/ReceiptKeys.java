package dev.paddock.operator.keys;

import static java.util.Objects.requireNonNull;

import dev.paddock.core.receipt.Keyring;
import dev.paddock.core.receipt.Statement;
import dev.paddock.operator.kube.KeysSecret;
import dev.paddock.operator.kube.Settings;
import dev.paddock.operator.ledger.Notary;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The key that signs receipts. It changes only with the chart's {@code keys.generation}, or by a restore. */
@Singleton
public final class ReceiptKeys implements Notary {
    record Stored(String label, Keyring keys) {}

    private final KeysSecret secret;
    private final String label;
    private volatile @Nullable Keyring keys;

    ReceiptKeys(KeysSecret secret, Settings settings) {
        this.secret = secret;
        label = settings.keyGeneration().orElse("");
    }

    public void load() {
        update(before -> before.map(stored -> stored.label().equals(label)
                        ? stored.keys()
                        : Keyring.generate().succeeding(stored.keys()))
                .orElseGet(Keyring::generate));
    }

    /** Signs with a backup's key from now on, so that auditors need no new one. */
    public void adopt(Keyring restored) {
        update(before ->
                before.map(stored -> restored.succeeding(stored.keys())).orElse(restored));
    }

    public Keyring current() {
        return requireNonNull(keys, "only the active operator has the receipt key");
    }

    @Override
    public String sign(Statement statement) {
        return current().sign(statement);
    }

    private void update(Function<Optional<Stored>, Keyring> change) {
        keys = secret.update("receipts.json", Stored.class, before -> new Stored(label, change.apply(before)))
                .keys();
    }
}
