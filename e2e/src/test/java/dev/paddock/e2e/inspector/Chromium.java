package dev.paddock.e2e.inspector;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import dev.paddock.e2e.harness.Waiting;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A browser that can reach this machine's loopback and nothing else. One thread uses it at a time. */
public final class Chromium implements AutoCloseable {

    private final Playwright playwright =
            Playwright.create(new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
    private final Browser browser = playwright
            .chromium()
            .launch(new BrowserType.LaunchOptions()
                    .setExecutablePath(Path.of("/usr/lib/chromium/chromium"))
                    .setArgs(List.of("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")));

    /** A tab that shares no cookie with any other. */
    public Page tab() {
        PlaywrightAssertions.setDefaultAssertionTimeout((double) Waiting.LIMIT.toMillis());
        BrowserContext context = browser.newContext();
        context.setDefaultTimeout((double) Waiting.LIMIT.toMillis());
        return context.newPage();
    }

    public void closeTabs() {
        browser.contexts().forEach(BrowserContext::close);
    }

    @Override
    public void close() {
        playwright.close();
    }
}
