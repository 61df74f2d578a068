package dev.paddock.core.operation;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import dev.paddock.core.Refusal;
import dev.paddock.core.RefusedException;
import dev.paddock.core.manifest.Manifest;
import java.util.Objects;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A manifest and operations for this package's tests, written as JSON with single quotes. */
final class Examples {
    static final Manifest TOOLBOX = manifest("{}");

    private Examples() {}

    static ObjectNode json(String text) {
        return (ObjectNode) Json.read(text.replace('\'', '"'));
    }

    static Manifest manifest(String changes) {
        ObjectNode tree = json("""
                {'org': 'acme', 'name': 'toolbox', 'environment': 'development', 'runnerVersion': '1',
                 'image': 'runner@%s', 'policyHash': '%<s', 'eventSchemaVersion': 'v1',
                 'allowedOps': ['artifact_read', 'artifact_write', 'artifact_list', 'exec_argv'],
                 'allowedExecutables': ['python', 'cat'], 'allowedTools': ['books'], 'networkPolicy': 'proxy-only',
                 'maxRuntimeMs': 5000, 'maxOutputBytes': 1000,
                 'createdAt': '2027-01-01T00:00:00Z', 'expiresAt': '2027-02-01T00:00:00Z'}
                """.formatted("sha256:" + "0".repeat(64)));
        return Manifest.read(tree.setAll(json(changes)));
    }

    static Operation operation(String op, String args) {
        return OperationReader.read(new Envelope("op-1", op, json(args), null, null), TOOLBOX);
    }

    static Refusal refusal(ThrowingCallable act) {
        return Objects.requireNonNull(catchThrowableOfType(RefusedException.class, act), "it was not refused")
                .refusal();
    }
}
