package dev.paddock.core.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.paddock.core.RefusedException;
import java.net.URI;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UrlTest {
    private static final List<String> PIECES = List.of(
            "/",
            "/",
            "/",
            ".",
            "..",
            "%2e",
            "%2E",
            "%2f",
            "%25",
            "%",
            "\\",
            ";",
            "a",
            "B",
            "%41",
            "é",
            " ",
            "\n",
            "?",
            "#",
            "@",
            ":",
            ":8",
            "[",
            "]",
            "allowed.example.com",
            "evil.test",
            "0x7f",
            "1",
            "。");

    private final Random random = new Random(5);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            HTTPS://Allowed.Example.COM.:443         | https://allowed.example.com/
            http://bücher.example/a b?q=é#top        | http://xn--bcher-kva.example/a%20b?q=%C3%A9
            https://a.example/x/%2e%2E/%70ay/%2f/.   | https://a.example/pay/%2F/
            https://a.example/../..?a=b+c%2b         | https://a.example/?a=b+c%2B
            http://[::ffff:10.0.0.1]:81/             | http://10.0.0.1:81/
            https://a.example//payroll               | https://a.example/payroll
            http://[2001:DB8::1]/                    | http://[2001:db8:0:0:0:0:0:1]/
            https://evil.test#@allowed.example.com   | https://evil.test/
            """)
    void aUrlHasOneSpelling(String given, String normal) {
        assertThat(Url.parse(given)).hasToString(normal);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "https://allowed.example.com@evil.test/",
                "https://evil.test\\.allowed.example.com/",
                "https://allowed.example.com%2f.evil.test/",
                "http://2130706433/",
                "http://0x7f.1/",
                "http://010.0.0.1/",
                "http://10.1/",
                "http://256.0.0.1/",
                "http://[fe80::1%25eth0]/",
                "http://a..example/",
                "http://a.example:0/",
                "http://a.example:65536/",
                "http:///path",
                "file:///etc/hosts",
                "a.example"
            })
    void anAmbiguousUrlIsRefused(String url) {
        assertThatIllegalArgumentException().isThrownBy(() -> Url.parse(url));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            allowed.example.com,      https://ALLOWED.example.com./,          true
            Allowed.Example.com.,     http://allowed.example.com/,            true
            allowed.example.com,      https://allowed.example.com.evil.test/, false
            allowed.example.com,      https://notallowed.example.com/,        false
            allowed.example.com,      https://x.allowed.example.com/,         false
            allowed.example.com,      https://allowed.example.com:22/,        false
            allowed.example.com:8443, https://allowed.example.com:8443/,      true
            allowed.example.com:8443, https://allowed.example.com/,           false
            *.example.com,            https://a.b.example.com/,               true
            *.example.com,            https://example.com/,                   false
            *.example.com,            https://badexample.com/,                false
            10.0.0.1,                 http://[::ffff:a00:1]/,                 true
            """)
    void aDomainCoversOnlyItsOwnHostsAndPorts(String domain, String url, boolean covered) {
        assertThat(Domain.parse(domain).covers(Url.parse(url).endpoint())).isEqualTo(covered);
    }

    @Test
    void whatIsAcceptedReadsTheSameToAnotherParser() {
        int accepted = 0;
        for (int round = 0; round < 20_000; round++) {
            Url url;
            try {
                url = Url.parse("https://" + pieces(2) + "allowed.example.com" + pieces(8));
            } catch (IllegalArgumentException _) {
                continue;
            }
            accepted++;
            URI other = URI.create(url.toString());
            assertThat(other.getRawAuthority()).isEqualTo(url.authority());
            assertThat(other.getRawPath()).isEqualTo(url.path());
            assertThat(other.getPath().equals(url.path()) ? url.path().split("/") : new String[0])
                    .doesNotContain(".", "..");
            assertThat(Url.parse(url.toString())).isEqualTo(url);
        }
        assertThat(accepted).isGreaterThan(1000);
    }

    @Test
    void aToolPathStaysBeneathTheToolEvenIfTheServerDecodesIt() {
        Url base = Url.parse("https://books.example.com/v3/");
        int accepted = 0;
        for (int round = 0; round < 20_000; round++) {
            ToolPath path;
            try {
                path = ToolPath.parse(pieces(8));
            } catch (IllegalArgumentException | RefusedException _) {
                continue;
            }
            accepted++;
            URI sent = URI.create(base.beneath(path, "").toString());
            assertThat(sent.getHost()).isEqualTo("books.example.com");
            assertThat(sent.getRawQuery()).isNull();
            assertThat(sent.getPath()).startsWith("/v3/").doesNotContain("//", "\\");
            assertThat(sent.getPath().split("/")).doesNotContain(".", "..");
            assertThat(ToolPath.parse(path.toString())).isEqualTo(path);
        }
        assertThat(accepted).isGreaterThan(1000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"payroll", "//payroll", "/./payroll", "/x/../payroll", "/x/%2e%2E/%70ayroll"})
    void aToolPathHasOneSpelling(String path) {
        assertThat(ToolPath.parse(path)).hasToString("/payroll");
    }

    @Test
    void aToolPathCannotLeaveItsLimits() {
        assertThatThrownBy(() -> ToolPath.parse("/%2e%2e/admin")).hasMessageContaining("leaves the tool's URL");
        ToolPath limit = ToolPath.parse("/company/*/query");
        assertThat(ToolPath.parse("/company/7/query/all").within(limit)).isTrue();
        assertThat(ToolPath.parse("/company/7/query-all").within(limit)).isFalse();
        assertThat(ToolPath.parse("/company/7/query/..").within(limit)).isFalse();
    }

    @Test
    void aToolQueryHasOneSpelling() {
        assertThat(Query.parse("?q=select+*%20from %70ay&&flag&a=b=c"))
                .isEqualTo("q=select%20%2A%20from%20pay&flag&a=b%3Dc");
    }

    private String pieces(int most) {
        return random.ints(random.nextInt(most + 1), 0, PIECES.size())
                .mapToObj(PIECES::get)
                .collect(Collectors.joining());
    }
}
