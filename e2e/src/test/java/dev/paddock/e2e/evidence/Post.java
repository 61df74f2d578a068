package dev.paddock.e2e.evidence;

import com.fasterxml.jackson.databind.JsonNode;
import dev.paddock.e2e.harness.Api;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Unchecked;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

final class Post {
    static HttpResponse<byte[]> to(Api api, String path, JsonNode body) {
        return Unchecked.call(() -> {
            var f = Api.class.getDeclaredField("CLIENT");
            f.setAccessible(true);
            return ((HttpClient) f.get(null))
                    .send(
                            HttpRequest.newBuilder(URI.create(Env.get("PADDOCK_URL") + path))
                                    .timeout(Duration.ofSeconds(5))
                                    .header("Authorization", "Bearer " + api.token())
                                    .header("Content-Type", "application/json")
                                    .POST(HttpRequest.BodyPublishers.ofString(body.toString()))
                                    .build(),
                            HttpResponse.BodyHandlers.ofByteArray());
        });
    }
}
