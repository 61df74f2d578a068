package dev.paddock.core.policy;

import dev.paddock.core.Fields;

/** A key of a Secret in the Org's namespace. */
public record SecretKeyRef(String name, String key) {
    static SecretKeyRef read(Fields owner, String field) {
        Fields fields = owner.object(field, "name", "key");
        return new SecretKeyRef(fields.text("name"), fields.text("key"));
    }

    @Override
    public String toString() {
        return "key %s of Secret %s".formatted(key, name);
    }
}
