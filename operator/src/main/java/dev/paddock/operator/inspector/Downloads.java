package dev.paddock.operator.inspector;

import static dev.paddock.core.Reason.NOT_FOUND;

import dev.paddock.core.Digest;
import dev.paddock.operator.api.Access;
import dev.paddock.operator.api.Query;
import dev.paddock.operator.artifact.ArtifactStore;
import dev.paddock.operator.artifact.Blob;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.IOException;

/** Serves artifacts' bytes, as a picture or as a file to save, and never as anything that a browser would run. */
@Singleton
final class Downloads {
    private final Access access;
    private final ArtifactStore store;

    Downloads(Access access, ArtifactStore store) {
        this.access = access;
        this.store = store;
    }

    Preview preview(RoutingContext http, Params here) throws IOException {
        File file = find(http, here);
        return Preview.of(file, blob(file), store);
    }

    Response.ResponseBuilder image(RoutingContext http, Params here) throws IOException {
        Preview preview = preview(http, here);
        if (preview.imageType().isEmpty()) {
            throw NOT_FOUND
                    .because("the artifact is not a PNG, JPEG, GIF or WebP image")
                    .exception();
        }
        return bytes(preview.file()).type(preview.imageType()).header("Content-Disposition", "inline");
    }

    Response.ResponseBuilder download(RoutingContext http, Params here) {
        File file = find(http, here);
        return saved(bytes(file), file.safeName());
    }

    static Response.ResponseBuilder saved(Response.ResponseBuilder answer, String name) {
        return answer.type(MediaType.APPLICATION_OCTET_STREAM)
                .header("Content-Disposition", "attachment; filename=\"" + name + "\"");
    }

    private File find(RoutingContext http, Params here) {
        String org =
                access.enter(http, here.text("org"), "get", Viewer.RUNS, "").org();
        Digest hash = Query.parsed("hash", here.text("hash"), Digest::parse);
        Blob blob = store.find(org, hash)
                .orElseThrow(() -> NOT_FOUND
                        .because("Org %s has no artifact %s".formatted(org, hash))
                        .exception());
        return new File(org, here.text("run"), here.text("path"), "", hash.toString(), blob.size());
    }

    private Response.ResponseBuilder bytes(File file) {
        return Response.ok((StreamingOutput) out -> store.copy(file.org(), blob(file), out))
                .header("Content-Length", file.size());
    }

    private static Blob blob(File file) {
        return new Blob(Digest.parse(file.hash()), file.size());
    }
}
