//! SHA-256, from the standard library. With safety checks on, Zig 0.15 copies the whole message schedule at every step
//! and is ten times slower, so build.zig compiles this file a second time, without them, for the one loop.
const Hasher = @This();
const builtin = @import("builtin");
const std = @import("std");
const Sha256 = std.crypto.hash.sha2.Sha256;

state: Sha256 = .init(.{}),

pub const Digest = ["sha256:".len + 2 * Sha256.digest_length]u8;

pub fn update(hasher: *Hasher, bytes: []const u8) void {
    @extern(*const @TypeOf(unchecked), .{ .name = "sha256_update" })(&hasher.state, bytes.ptr, bytes.len);
}

pub fn digest(hasher: *Hasher) Digest {
    return ("sha256:" ++ std.fmt.bytesToHex(hasher.state.finalResult(), .lower)).*;
}

fn unchecked(state: *Sha256, bytes: [*]const u8, length: usize) callconv(.c) void {
    state.update(bytes[0..length]);
}

comptime {
    if (builtin.output_mode == .Obj) @export(&unchecked, .{ .name = "sha256_update" });
}

test "both compilations agree on the state" {
    var hasher: Hasher = .{};
    for (0..100) |_| hasher.update("a" ** 10_000);
    try std.testing.expectEqualStrings("sha256:cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0", &hasher.digest());
}
