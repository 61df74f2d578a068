//! A range of an open file. Content of any size moves as one of these, a chunk at a time.
const Slice = @This();
const std = @import("std");
const sys = @import("sys.zig");
const Hasher = @import("Hasher.zig");

fd: sys.Fd,
offset: u64 = 0,
size: u64,

pub const chunk_max = 64 * 1024;

/// Shared by every slice: the shell has one thread, and nobody keeps a chunk.
var chunk: [chunk_max]u8 = @splat(0);

/// Takes the next bytes off the front. They are good until any slice is read again.
pub fn next(slice: *Slice) sys.Error!?[]const u8 {
    if (slice.size == 0) return null;
    const bytes = try sys.readAt(slice.fd, chunk[0..@min(chunk_max, slice.size)], slice.offset);
    if (bytes.len == 0) return sys.fail(.NODATA);
    slice.offset += bytes.len;
    slice.size -= bytes.len;
    return bytes;
}

pub fn hash(slice: Slice) sys.Error!Hasher.Digest {
    var rest = slice;
    var hasher: Hasher = .{};
    while (try rest.next()) |bytes| hasher.update(bytes);
    return hasher.digest();
}

/// The first `limit` bytes, in memory.
pub fn head(slice: Slice, arena: std.mem.Allocator, limit: u64) (sys.Error || error{OutOfMemory})![]const u8 {
    var rest: Slice = .{ .fd = slice.fd, .offset = slice.offset, .size = @min(slice.size, limit) };
    var bytes: std.ArrayList(u8) = try .initCapacity(arena, rest.size);
    while (try rest.next()) |part| bytes.appendSliceAssumeCapacity(part);
    return bytes.items;
}
