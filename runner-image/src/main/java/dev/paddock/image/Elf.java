package dev.paddock.image;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import net.fornwall.jelf.ElfException;
import net.fornwall.jelf.ElfFile;
import net.fornwall.jelf.ElfSegment;

/** What the loader learns from a program or library. It is read from the segments, since sections may be stripped. */
record Elf(int machine, Optional<Path> loader, List<String> needed, List<String> rpath, List<String> runpath) {
    private static final byte[] MAGIC = {0x7f, 'E', 'L', 'F'};
    private static final ValueLayout.OfLong WORD = JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    private static final long DT_NULL = 0;
    private static final long DT_NEEDED = 1;
    private static final long DT_STRTAB = 5;
    private static final long DT_RPATH = 15;
    private static final long DT_RUNPATH = 29;

    static boolean isElf(Path file) throws IOException {
        try (var in = Files.newInputStream(file)) {
            return Arrays.equals(in.readNBytes(MAGIC.length), MAGIC);
        }
    }

    /** Empty for any other file. {@code name} stands for the file in messages. */
    static Optional<Elf> read(Path file, Path name) throws IOException {
        if (!isElf(file)) {
            return Optional.empty();
        }
        try (var channel = FileChannel.open(file);
                var arena = Arena.ofConfined()) {
            MemorySegment bytes = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
            ElfFile elf = ElfFile.from(channel);
            if (elf.e_type != ElfFile.ET_EXEC && elf.e_type != ElfFile.ET_DYN) {
                return Optional.empty();
            }
            if (elf.is32Bits() || elf.ei_data != ElfFile.DATA_LSB) {
                return Optional.of(new Elf(0, Optional.empty(), List.of(), List.of(), List.of()));
            }
            return Optional.of(of(elf, bytes));
        } catch (ElfException | IndexOutOfBoundsException | IllegalArgumentException _) {
            throw Problem.of("%s is a damaged ELF file; install it anew", name);
        }
    }

    boolean runsOn(Platform platform) {
        return machine == platform.elfMachine();
    }

    private static Elf of(ElfFile elf, MemorySegment bytes) {
        var dynamic = new HashMap<Long, List<Long>>();
        for (ElfSegment segment : elf.segmentsOfType(ElfSegment.PT_DYNAMIC)) {
            MemorySegment entries = bytes.asSlice(segment.p_offset, segment.p_filesz);
            for (long at = 0; at < entries.byteSize() && entries.get(WORD, at) != DT_NULL; at += 16) {
                dynamic.computeIfAbsent(entries.get(WORD, at), _ -> new ArrayList<>())
                        .add(entries.get(WORD, at + 8));
            }
        }
        MemorySegment table = stringTable(elf, bytes, dynamic);
        return new Elf(
                elf.e_machine,
                elf.segmentsOfType(ElfSegment.PT_INTERP).stream()
                        .findFirst()
                        .map(segment -> Path.of(bytes.getString(segment.p_offset))),
                strings(table, dynamic, DT_NEEDED),
                folders(strings(table, dynamic, DT_RPATH)),
                folders(strings(table, dynamic, DT_RUNPATH)));
    }

    private static MemorySegment stringTable(ElfFile elf, MemorySegment bytes, Map<Long, List<Long>> dynamic) {
        for (long address : dynamic.getOrDefault(DT_STRTAB, List.of())) {
            for (ElfSegment segment : elf.segmentsOfType(ElfSegment.PT_LOAD)) {
                if (address >= segment.p_vaddr && address < segment.p_vaddr + segment.p_filesz) {
                    return bytes.asSlice(segment.p_offset + address - segment.p_vaddr);
                }
            }
        }
        return bytes.asSlice(0, 0);
    }

    private static List<String> strings(MemorySegment table, Map<Long, List<Long>> dynamic, long tag) {
        return dynamic.getOrDefault(tag, List.of()).stream()
                .map(table::getString)
                .toList();
    }

    private static List<String> folders(List<String> lists) {
        return lists.stream().flatMap(list -> Arrays.stream(list.split(":"))).toList();
    }
}
