//! SHA-256, from the standard library, which chooses its code when it is compiled. Its portable code is some fifty times
//! slower than the CPU's instructions, so build.zig compiles this file a second time, for CPUs that have them.
const Hasher = @This();
const builtin = @import("builtin");
const std = @import("std");
const Sha256 = std.crypto.hash.sha2.Sha256;

state: Sha256 = .init(.{}),

pub const Digest = ["sha256:".len + 2 * Sha256.digest_length]u8;

var has_instructions: ?bool = null;

pub fn update(hasher: *Hasher, bytes: []const u8) void {
    if (has_instructions == null) has_instructions = askCpu();
    if (!has_instructions.?) return hasher.state.update(bytes);
    @extern(*const @TypeOf(withInstructions), .{ .name = "sha256_update" })(&hasher.state, bytes.ptr, bytes.len);
}

pub fn digest(hasher: *Hasher) Digest {
    return ("sha256:" ++ std.fmt.bytesToHex(hasher.state.finalResult(), .lower)).*;
}

fn askCpu() bool {
    switch (builtin.cpu.arch) {
        .aarch64 => return std.os.linux.getauxval(std.elf.AT_HWCAP) & 1 << 6 != 0,
        .x86_64 => {
            const sha_and_avx2 = 1 << 29 | 1 << 5;
            const osxsave = 1 << 27;
            const avx_registers = 0b110;
            return cpuid(0).eax >= 7 and cpuid(7).ebx & sha_and_avx2 == sha_and_avx2 and
                cpuid(1).ecx & osxsave != 0 and enabledRegisters() & avx_registers == avx_registers;
        },
        else => return false,
    }
}

fn cpuid(leaf: u32) struct { eax: u32, ebx: u32, ecx: u32 } {
    var eax: u32 = undefined;
    var ebx: u32 = undefined;
    var ecx: u32 = undefined;
    asm volatile ("cpuid"
        : [_] "={eax}" (eax),
          [_] "={ebx}" (ebx),
          [_] "={ecx}" (ecx),
        : [_] "{eax}" (leaf),
          [_] "{ecx}" (@as(u32, 0)),
        : .{ .edx = true });
    return .{ .eax = eax, .ebx = ebx, .ecx = ecx };
}

fn enabledRegisters() u32 {
    return asm volatile ("xgetbv"
        : [_] "={eax}" (-> u32),
        : [_] "{ecx}" (@as(u32, 0)),
        : .{ .edx = true });
}

fn withInstructions(state: *Sha256, bytes: [*]const u8, length: usize) callconv(.c) void {
    state.update(bytes[0..length]);
}

comptime {
    if (builtin.output_mode == .Obj) @export(&withInstructions, .{ .name = "sha256_update" });
}

test "both compilations give the published hash" {
    for ([_]?bool{ false, null }) |choice| {
        has_instructions = choice;
        var hasher: Hasher = .{};
        for (0..100) |_| hasher.update("a" ** 10_000);
        try std.testing.expectEqualStrings("sha256:cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0", &hasher.digest());
    }
}
