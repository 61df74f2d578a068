package dev.paddock.e2e.inspector;

import static dev.paddock.e2e.harness.Kube.kubectl;
import static dev.paddock.e2e.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.Page;
import dev.paddock.e2e.harness.Env;
import dev.paddock.e2e.harness.Json;
import dev.paddock.e2e.harness.Resource;
import dev.paddock.e2e.harness.TestOrg;
import dev.paddock.e2e.harness.Unchecked;
import dev.paddock.e2e.harness.User;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** A running {@code paddock ui}, whose kubeconfig is a ServiceAccount's. */
public final class Ui implements AutoCloseable {

    private final Path folder = Env.scratch();
    private final User user;
    private final Process process;

    public Ui(Resource account) throws IOException {
        user = User.of(account);
        JsonNode config = Json.parse(kubectl("config", "view", "--raw", "--minify", "--flatten", "--output", "json")
                .succeeded());
        config.withObject("/users/0").putObject("user").put("token", TestOrg.token(account));
        Path kubeconfig = Files.writeString(folder.resolve("kubeconfig"), config.toString());
        Path browser = Files.writeString(
                folder.resolve("browser"), "#!/bin/sh\necho \"$*\" >'%s'\n".formatted(folder.resolve("opened")));
        Files.setPosixFilePermissions(browser, PosixFilePermissions.fromString("rwx------"));
        var builder = new ProcessBuilder("paddock", "ui", "--kubeconfig", kubeconfig.toString())
                .redirectOutput(folder.resolve("out").toFile())
                .redirectError(folder.resolve("err").toFile());
        builder.environment().put("BROWSER", browser.toString());
        process = builder.start();
    }

    public User user() {
        return user;
    }

    /** What it printed. */
    public String link() {
        return line("out");
    }

    /** What it asked the user's browser to open. */
    String opened() {
        return line("opened");
    }

    /** Follows the link, and then goes to a page such as {@code approvals}. */
    public Page open(Page tab, String page) {
        tab.navigate(link());
        if (!page.isEmpty()) {
            tab.navigate(address(tab, page));
        }
        return tab;
    }

    /** Of another page, beside the one that the tab shows. */
    public static String address(Page tab, String page) {
        return tab.url().replaceFirst("[^/?]*(\\?.*)?$", "") + page;
    }

    private String line(String name) {
        Path file = folder.resolve(name);
        eventually("paddock ui to start")
                .until(() -> !process.isAlive()
                        || (Files.exists(file) && Files.readString(file).endsWith("\n")));
        assertThat(process.isAlive())
                .as(() -> Unchecked.call(() -> Files.readString(folder.resolve("err"))))
                .isTrue();
        return Unchecked.call(() -> Files.readString(file)).strip();
    }

    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
