package dev.paddock.image;

import dev.paddock.core.Names;

/** The processors that an image can be built for. The system is always Linux. */
public enum Platform {
    AMD64("amd64", "x86_64", 62),
    ARM64("arm64", "aarch64", 183);

    private final String architecture;
    private final String processor;
    private final int elfMachine;

    Platform(String architecture, String processor, int elfMachine) {
        this.architecture = architecture;
        this.processor = processor;
        this.elfMachine = elfMachine;
    }

    /** Reads {@code arm64} or {@code linux/arm64}. */
    public static Platform parse(String text) {
        return Names.parse(Platform.class, text.replaceFirst("^linux/", ""));
    }

    public static Platform ofThisMachine() {
        return System.getProperty("os.arch").equals(ARM64.processor) ? ARM64 : AMD64;
    }

    /** The kernel's and the compilers' name for it. */
    String processor() {
        return processor;
    }

    int elfMachine() {
        return elfMachine;
    }

    @Override
    public String toString() {
        return architecture;
    }
}
