package dev.paddock.operator.kube;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.paddock.core.Text;
import dev.paddock.crds.Resource;
import java.io.IOException;
import java.util.List;

/** Keeps one stored resource that doesn't fit its Java type from failing the list or watch that carries all others. */
final class LenientResources extends DelegatingDeserializer {
    private static final long serialVersionUID = 1L;

    private LenientResources(JsonDeserializer<?> strict) {
        super(strict);
    }

    static SimpleModule module() {
        return new SimpleModule().setDeserializerModifier(new BeanDeserializerModifier() {
            private static final long serialVersionUID = 1L;

            @Override
            public JsonDeserializer<?> modifyDeserializer(
                    DeserializationConfig config, BeanDescription bean, JsonDeserializer<?> strict) {
                return Resource.class.isAssignableFrom(bean.getBeanClass()) ? new LenientResources(strict) : strict;
            }
        });
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> strict) {
        return new LenientResources(strict);
    }

    @Override
    public Object deserialize(JsonParser parser, DeserializationContext context) throws IOException {
        var tree = (ObjectNode) context.readTree(parser);
        // Every resource is cached, and these are often most of it.
        tree.withObject("/metadata").remove("managedFields");
        try {
            return read(tree, parser, context);
        } catch (JsonProcessingException _) {
            return readInParts(tree, parser, context);
        }
    }

    /** A status is written anew, so one that can't be read is simply dropped. */
    private Resource<?, ?> readInParts(ObjectNode tree, JsonParser parser, DeserializationContext context)
            throws IOException {
        try {
            return read(tree.deepCopy().without("status"), parser, context);
        } catch (JsonProcessingException e) {
            Resource<?, ?> resource = read(tree.without(List.of("spec", "status")), parser, context);
            resource.markUnreadable("the stored spec can't be read: "
                    + Text.shortened(String.valueOf(e.getMessage()), 600) + "; correct it, or delete the resource");
            return resource;
        }
    }

    private Resource<?, ?> read(ObjectNode tree, JsonParser origin, DeserializationContext context) throws IOException {
        try (JsonParser parser = tree.traverse(origin.getCodec())) {
            parser.nextToken();
            var resource = (Resource<?, ?>) _delegatee.deserialize(parser, context);
            if (resource.getSpec() == null) {
                resource.markUnreadable("the resource has no spec");
            }
            return resource;
        }
    }
}
