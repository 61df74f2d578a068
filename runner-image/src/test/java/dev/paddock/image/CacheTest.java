package dev.paddock.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CacheTest {
    @TempDir
    Path folder;

    @Test
    void stepRunsOnceForAKey() throws IOException {
        result("key", "first");

        assertThat(result("key", "second")).hasContent("first");
        assertThat(result("other key", "third")).hasContent("third");
    }

    @Test
    void failedStepLeavesNothing() {
        assertThatThrownBy(() -> new Cache(folder).result("key", into -> {
                    Files.writeString(into.resolve("file"), "half");
                    throw new IOException("full");
                }))
                .hasMessage("full");

        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void ofTwoBuildsAtOnceTheFirstToFinishWins() throws IOException {
        Path entry = new Cache(folder).result("key", into -> {
            result("key", "quick");
            Files.writeString(into.resolve("file"), "slow");
        });

        assertThat(entry.resolve("file")).hasContent("quick");
    }

    @Test
    void entryThatIsLongUnusedIsRemoved() throws IOException {
        Path old = result("old", "");
        Path recent = result("recent", "");
        Files.setLastModifiedTime(old.getParent(), FileTime.from(Instant.now().minus(Cache.UNUSED_LIMIT.plusDays(1))));

        result("new", "");

        assertThat(old).doesNotExist();
        assertThat(recent).exists();
    }

    @Test
    void fileThatChangesAfterItWasHashedIsNotWritten() throws IOException {
        var file = new Node.File(Files.writeString(folder.resolve("file"), "before"), false);
        file.hash();
        Files.writeString(file.content(), "after");

        assertThatThrownBy(() -> file.writeTo(OutputStream.nullOutputStream()))
                .hasMessageContaining("changed during the build");
    }

    private Path result(String key, String content) throws IOException {
        return new Cache(folder)
                .result(key, into -> Files.writeString(into.resolve("file"), content))
                .resolve("file");
    }
}
