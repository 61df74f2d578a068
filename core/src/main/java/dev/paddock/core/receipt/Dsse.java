package dev.paddock.core.receipt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;

/** The DSSE envelope around a statement. */
final class Dsse {
    static final String ALGORITHM = "SHA256withECDSA";
    private static final String PAYLOAD_TYPE = "application/vnd.in-toto+json";

    private Dsse() {}

    static String seal(Statement statement, UnaryOperator<byte[]> signer) {
        byte[] payload = statement.text().getBytes(UTF_8);
        ObjectNode envelope = Json.object()
                .put("payloadType", PAYLOAD_TYPE)
                .put("payload", Base64.getEncoder().encodeToString(payload));
        // cosign passes over a signature whose keyid isn't the one that it derives itself.
        envelope.putArray("signatures")
                .addObject()
                .put("keyid", "")
                .put("sig", Base64.getEncoder().encodeToString(signer.apply(signedBytes(payload))));
        return new String(Json.bytes(envelope), UTF_8);
    }

    /** {@code verifier} is given the signed bytes and a signature. */
    static Statement open(JsonNode envelope, BiPredicate<byte[], byte[]> verifier) {
        if (!envelope.path("payloadType").asText().equals(PAYLOAD_TYPE)) {
            throw new IllegalArgumentException("it is not a receipt: a DSSE envelope with an in-toto statement");
        }
        byte[] payload = decode(envelope, "payload");
        byte[] signed = signedBytes(payload);
        List<byte[]> signatures = envelope.path("signatures")
                .valueStream()
                .map(signature -> decode(signature, "sig"))
                .toList();
        if (signatures.stream().noneMatch(signature -> verifier.test(signed, signature))) {
            throw new IllegalArgumentException(
                    "none of the given keys made its signature: it was changed, or comes from another operator");
        }
        return Statement.parse(new String(payload, UTF_8));
    }

    private static byte[] decode(JsonNode object, String field) {
        try {
            return Base64.getDecoder().decode(object.path(field).asText());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("its " + field + " is damaged: it is not base64", e);
        }
    }

    private static byte[] signedBytes(byte[] payload) {
        byte[] head =
                ("DSSEv1 " + PAYLOAD_TYPE.length() + " " + PAYLOAD_TYPE + " " + payload.length + " ").getBytes(UTF_8);
        return ByteBuffer.allocate(head.length + payload.length)
                .put(head)
                .put(payload)
                .array();
    }
}
