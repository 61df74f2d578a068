package dev.paddock.operator.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Json;
import java.util.List;
import java.util.function.Function;

/** The one form of a list: {@code items}, and {@code next} unless it is the last page. */
final class Pages {
    private Pages() {}

    /** {@code rows} has more than {@code size} if another page follows. */
    static <T> byte[] of(List<T> rows, int size, Function<T, Object> item, Function<T, Object> cursor) {
        ObjectNode page = Json.object()
                .putPOJO("items", rows.stream().limit(size).map(item).toList());
        return Json.bytes(rows.size() > size ? page.putPOJO("next", cursor.apply(rows.get(size - 1))) : page);
    }
}
