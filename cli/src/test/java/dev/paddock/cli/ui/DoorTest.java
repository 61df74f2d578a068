package dev.paddock.cli.ui;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DoorTest {
    private final Door door = new Door("key", "/folder/", "session");

    private static Headers own() {
        return new Headers(Headers.of(
                "Host", "127.0.0.1:8080",
                "Cookie", "other=1; paddock=session",
                "Origin", "http://127.0.0.1:8080",
                "Sec-Fetch-Site", "same-origin"));
    }

    @ParameterizedTest
    @CsvSource({
        "GET, Cookie,",
        "GET, Cookie, paddock=key",
        "GET, Cookie, xpaddock=session",
        "GET, Host,",
        "GET, Sec-Fetch-Site, same-site",
        "GET, Sec-Fetch-Site, cross-site",
        "POST, Origin,",
        "POST, Origin, null",
        "POST, Origin, http://127.0.0.1:8081",
    })
    void oneWrongHeaderShutsIt(String method, String name, String value) {
        Headers headers = own();
        assertThat(door.page(method, "/folder/runs", headers)).contains("runs");

        headers.remove(name);
        if (value != null) {
            headers.set(name, value);
        }

        assertThat(door.page(method, "/folder/runs", headers)).isEmpty();
    }

    @Test
    void anotherNameForThisMachineGetsNothing() {
        Headers headers = own();
        assertThat(door.isLink("GET", "/?key=key", headers)).isTrue();
        assertThat(door.isLink("GET", "/?key=", headers)).isFalse();

        headers.set("Host", "localhost.example.com:8080");
        headers.set("Origin", "http://localhost.example.com:8080");

        assertThat(door.isLink("GET", "/?key=key", headers)).isFalse();
        assertThat(door.page("GET", "/folder/runs", headers)).isEmpty();
    }

    @Test
    void noPathLeadsOutOfTheFolder() {
        String[] parts = {"/folder/", "/", "..", ".", "%2e", "%2F", "runs", "\\", "?", ";", "\n"};
        var random = new Random(9);
        int admitted = 0;
        for (int i = 0; i < 20_000; i++) {
            String path = random.ints(random.nextInt(5), 0, parts.length)
                    .mapToObj(part -> parts[part])
                    .collect(Collectors.joining());
            if (door.page("GET", path, own()).isPresent()) {
                admitted++;
                assertThat(path).matches("/folder/runs(\\.?runs)*");
            }
        }
        assertThat(admitted).isPositive();
    }
}
