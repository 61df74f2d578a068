package dev.paddock.e2e.harness;

import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives a test a new {@link TestOrg} or {@link Witness} for each such parameter, and removes them after it. The {@link Upstream} is made once. */
public final class Fixtures implements ParameterResolver {

    private static final Map<Class<?>, Supplier<AutoCloseable>> MAKERS =
            Map.of(TestOrg.class, TestOrg::new, Witness.class, Witness::new);

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == Upstream.class || MAKERS.containsKey(type);
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .computeIfAbsent(Leftovers.class, _ -> new Leftovers());
        if (parameter.getParameter().getType() == Upstream.class) {
            return context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .computeIfAbsent(Upstream.class, _ -> new Upstream(), Upstream.class);
        }
        AutoCloseable fixture = MAKERS.get(parameter.getParameter().getType()).get();
        context.getStore(ExtensionContext.Namespace.create(Fixtures.class)).put(fixture, fixture);
        return fixture;
    }
}
