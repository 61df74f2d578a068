package dev.paddock.cli.ui;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import dev.paddock.core.Digest;
import dev.paddock.core.Text;
import java.io.IOException;
import java.util.Base64;
import java.util.HexFormat;

/** A page that needs nothing from the operator. */
record Notice(int status, String title, String detail) {
    private static final String STYLE = ":root{color-scheme:light dark;font:16px/1.5 system-ui,sans-serif}"
            + "main{max-width:34rem;margin:18vh auto;padding:1.5rem;overflow-wrap:anywhere}h1{font-size:1.4rem}";
    private static final String POLICY = "default-src 'none'; frame-ancestors 'none'; style-src 'sha256-%s'"
            .formatted(Base64.getEncoder()
                    .encodeToString(HexFormat.of()
                            .parseHex(Digest.of(STYLE.getBytes(UTF_8)).hex())));

    static String leadingTo(String link) {
        return "<!doctype html><title>Paddock</title><meta http-equiv=\"refresh\" content=\"0;url=%s\">"
                .formatted(link);
    }

    void send(HttpExchange exchange) throws IOException {
        byte[] page = """
                <!doctype html><html lang="en"><meta name="viewport" content="width=device-width,initial-scale=1">
                <title>%s · Paddock</title><style>%s</style><main><h1>%1$s</h1><p>%s</p></main></html>
                """.formatted(title, STYLE, escaped(detail)).getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", Pages.HTML);
        exchange.getResponseHeaders().set("Content-Security-Policy", POLICY);
        exchange.sendResponseHeaders(status, page.length);
        exchange.getResponseBody().write(page);
    }

    private static String escaped(String text) {
        return Text.printable(text).replace("&", "&amp;").replace("<", "&lt;");
    }
}
