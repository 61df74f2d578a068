package dev.paddock.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** ELF files that hold only what a loader reads, so that tests need no compiler and nothing from this machine. */
final class Elves {
    private static final int DYNAMIC = 256;
    private static final int STRINGS = 512;

    private Elves() {}

    static byte[] standalone(Platform platform) {
        return linked(platform, "", "");
    }

    /** {@code loader} and {@code runpath} may be empty. */
    static byte[] linked(Platform platform, String loader, String runpath, String... needed) {
        var file = ByteBuffer.allocate(2048).order(ByteOrder.LITTLE_ENDIAN);
        file.put(new byte[] {0x7f, 'E', 'L', 'F', 2, 1, 1});
        file.putShort(16, (short) 3)
                .putShort(18, (short) platform.elfMachine())
                .putInt(20, 1)
                .putLong(32, 64);
        file.putShort(52, (short) 64).putShort(54, (short) 56).putShort(56, (short) (loader.isEmpty() ? 2 : 3));
        // One empty section, as the first always is.
        file.putLong(40, 1984).putShort(58, (short) 64).putShort(60, (short) 1);
        segment(file, 0, 1, 0, file.capacity());
        segment(file, 1, 2, DYNAMIC, STRINGS - DYNAMIC);
        segment(file, 2, 3, STRINGS, loader.length() + 1);

        ByteBuffer dynamic = file.slice(DYNAMIC, STRINGS - DYNAMIC).order(ByteOrder.LITTLE_ENDIAN);
        ByteBuffer strings = file.slice(STRINGS, 1024).put((loader + "\0").getBytes(UTF_8));
        dynamic.putLong(5).putLong(STRINGS);
        if (!runpath.isEmpty()) {
            dynamic.putLong(29).putLong(strings.position());
            strings.put((runpath + "\0").getBytes(UTF_8));
        }
        for (String library : needed) {
            dynamic.putLong(1).putLong(strings.position());
            strings.put((library + "\0").getBytes(UTF_8));
        }
        return file.array();
    }

    private static void segment(ByteBuffer file, int number, int type, long offset, long size) {
        int at = 64 + 56 * number;
        file.putInt(at, type).putLong(at + 8, offset).putLong(at + 16, offset).putLong(at + 32, size);
    }
}
