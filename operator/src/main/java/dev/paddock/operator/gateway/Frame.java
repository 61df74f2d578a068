package dev.paddock.operator.gateway;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.List;

/** One frame of the channel. */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Frame(Type type, int stream, byte[] payload) {
    static final int MAX_MESSAGE = 8 << 20;
    static final int MAX_CONTENT = 64 << 10;
    static final int MAX_DATA = 32 << 10;

    enum Type {
        MESSAGE(1, MAX_MESSAGE),
        OPERATION(2, 0),
        CONTENT(3, MAX_CONTENT),
        OPEN(4, Integer.BYTES),
        DATA(5, MAX_DATA),
        CREDIT(6, Integer.BYTES),
        END(7, 0),
        RESET(8, 0);

        final int code;

        /** The longest payload that a runner may send. */
        final int limit;

        Type(int code, int limit) {
            this.code = code;
            this.limit = limit;
        }

        static Type of(int code) throws ProtocolException {
            for (Type type : values()) {
                if (type.code == code) {
                    return type;
                }
            }
            throw new ProtocolException("a frame of the unknown type " + code);
        }
    }

    /** The message in this frame, which must be of one of these types. */
    ObjectNode message(String... types) throws IOException {
        try {
            if (type == Type.MESSAGE
                    && Json.MAPPER.readTree(payload) instanceof ObjectNode message
                    && List.of(types).contains(message.path("type").asText())) {
                return message;
            }
        } catch (JsonProcessingException _) {
            throw new ProtocolException("a message that is not JSON");
        }
        throw new ProtocolException("something other than " + String.join(" or ", types));
    }
}
