package dev.paddock.crds;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.fabric8.kubernetes.client.CustomResource;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A Paddock resource. One whose stored form doesn't fit these types is still delivered, with the problem attached. */
public abstract class Resource<S, T> extends CustomResource<S, T> {
    private static final long serialVersionUID = 1L;

    private @Nullable String unreadable;

    /** Why the spec could not be read, if it could not. The spec is then null. */
    @JsonIgnore
    public Optional<String> unreadable() {
        return Optional.ofNullable(unreadable);
    }

    public void markUnreadable(String problem) {
        unreadable = problem;
    }
}
