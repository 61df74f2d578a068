package dev.paddock.operator.inspector;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.paddock.core.Fields;
import dev.paddock.operator.api.Query;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A page's address: its name and its query. Pages share one folder, so that links hold wherever that is. */
record Params(String page, Map<String, String> values) {
    static Params of(String page) {
        return new Params(page, Map.of());
    }

    /** Empty if it is absent. */
    public String text(String name) {
        return values.getOrDefault(name, "").strip();
    }

    <T> Optional<T> parsed(String name, Function<String, T> parser) {
        return text(name).isEmpty() ? Optional.empty() : Optional.of(Query.parsed(name, text(name), parser));
    }

    Optional<Long> number(String name) {
        return parsed(name, text -> Query.number(name, text, 0, Fields.MAX_INTEGER));
    }

    /** An empty value takes the parameter away. */
    public Params with(String name, Object value) {
        var changed = new LinkedHashMap<>(values);
        changed.put(name, value.toString());
        return new Params(page, changed);
    }

    @Override
    public String toString() {
        String query = values.entrySet().stream()
                .filter(each -> !each.getValue().isEmpty())
                .map(each -> URLEncoder.encode(each.getKey(), UTF_8) + "=" + URLEncoder.encode(each.getValue(), UTF_8))
                .collect(Collectors.joining("&"));
        return query.isEmpty() ? page : page + "?" + query;
    }
}
