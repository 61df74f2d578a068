package dev.paddock.operator.inspector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.paddock.core.Digest;
import io.quarkus.qute.Engine;
import io.quarkus.qute.EngineBuilder;
import io.quarkus.qute.HtmlEscaper;
import io.quarkus.qute.ReflectionValueResolver;
import io.quarkus.qute.TemplateLocator.TemplateLocation;
import io.quarkus.qute.UserTagSectionHelper;
import io.quarkus.qute.ValueResolver;
import io.quarkus.qute.Variant;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Renders pages. Every value is escaped, and no template can ask otherwise. Nothing loads before the first page. */
final class Templates {
    /** By name, with their types. */
    static final Map<String, String> ASSETS = Map.of(
            "style.css", "text/css",
            "app.js", "text/javascript",
            "htmx.js", "text/javascript",
            "icon.svg", "image/svg+xml");

    private static final String VERSION = Words.shortHash(Digest.of(ASSETS.keySet().stream()
                    .sorted()
                    .map(Templates::resource)
                    .collect(Collectors.joining())
                    .getBytes(UTF_8))
            .hex());
    private static final Engine ENGINE = engine();

    private Templates() {}

    /** The template has the record as {@code page}, and the address that led to it as {@code here}. */
    static String render(String template, Object page, Params here, Object viewer) {
        return ENGINE.getTemplate(template)
                .data("page", page, "here", here, "viewer", viewer, "version", VERSION)
                .render();
    }

    static String resource(String name) {
        try (InputStream in = requireNonNull(Templates.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Engine engine() {
        var escaper = new HtmlEscaper(List.of());
        EngineBuilder builder = Engine.builder()
                .addDefaults()
                .addValueResolver(new ReflectionValueResolver())
                .addValueResolver(word("span", Duration.class, Words::span))
                .addValueResolver(word("utc", Instant.class, Words::utc))
                .addValueResolver(word("clock", Instant.class, Words::clock))
                .addValueResolver(word("bytes", Number.class, number -> Words.size(number.longValue())))
                .addValueResolver(word("grouped", Number.class, number -> Words.count(number.longValue())))
                .addValueResolver(word("shortHash", Object.class, hash -> Words.shortHash(hash.toString())))
                .addValueResolver(word("spelled", Object.class, state -> Words.label(state.toString())))
                .addValueResolver(word("encoded", Object.class, text -> URLEncoder.encode(text.toString(), UTF_8)))
                .addResultMapper((value, expression) -> escaper.map(Words.visible(value.toString()), expression))
                .addLocator(name -> Optional.of(new Source(resource("templates/" + name + ".html"))))
                .timeout(Duration.ofMinutes(1).toMillis());
        for (String tag : List.of("time", "state", "hash", "file", "entry")) {
            builder.addSectionHelper(new UserTagSectionHelper.Factory(tag, "tags/" + tag));
        }
        return builder.build();
    }

    /** Lets a template write {@code value.name}. */
    private static <T> ValueResolver word(String name, Class<T> type, Function<T, String> wording) {
        return ValueResolver.builder()
                .appliesTo(context -> context.getName().equals(name) && type.isInstance(context.getBase()))
                .resolveSync(context -> wording.apply(type.cast(context.getBase())))
                .build();
    }

    private record Source(String text) implements TemplateLocation {
        @Override
        public Reader read() {
            return new StringReader(text);
        }

        @Override
        public Optional<Variant> getVariant() {
            return Optional.empty();
        }
    }
}
