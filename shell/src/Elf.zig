//! What a program or library of this machine asks of the dynamic loader.
const Elf = @This();
const builtin = @import("builtin");
const std = @import("std");
const elf = std.elf;
const sys = @import("sys.zig");

interpreter: ?[]const u8 = null,
needed: []const []const u8 = &.{},
/// RPATH and RUNPATH, with $ORIGIN filled in.
search: []const []const u8 = &.{},

/// Null for anything but a readable ELF file of this architecture.
pub fn read(arena: std.mem.Allocator, path: []const u8) error{OutOfMemory}!?Elf {
    const name = std.posix.toPosixPath(path) catch return null;
    const file = sys.open(sys.cwd, &name, .{ .NONBLOCK = true }, .{}) catch return null;
    defer sys.close(file);
    return parse(arena, file, std.fs.path.dirname(path) orelse "/") catch |err| if (err == error.OutOfMemory) error.OutOfMemory else null;
}

fn parse(arena: std.mem.Allocator, file: sys.Fd, origin: []const u8) !Elf {
    var headers: [1]elf.Elf64_Ehdr = undefined;
    if ((try table(file, &headers, 0)).len == 0) return error.NotElf;
    const header = headers[0];
    if (!std.mem.startsWith(u8, &header.e_ident, elf.MAGIC ++ "\x02") or header.e_machine != builtin.target.toElfMachine()) return error.NotElf;
    var segment_buffer: [64]elf.Elf64_Phdr = undefined;
    const segments = try table(file, segment_buffer[0..@min(header.e_phnum, segment_buffer.len)], header.e_phoff);

    var parsed: Elf = .{};
    var entry_buffer: [256]elf.Elf64_Dyn = undefined;
    var entries: []const elf.Elf64_Dyn = &.{};
    for (segments) |segment| switch (segment.p_type) {
        elf.PT_INTERP => parsed.interpreter = try string(arena, file, segment.p_offset),
        elf.PT_DYNAMIC => entries = try table(file, entry_buffer[0..@min(segment.p_filesz / @sizeOf(elf.Elf64_Dyn), entry_buffer.len)], segment.p_offset),
        else => {},
    };
    const address = for (entries) |entry| {
        if (entry.d_tag == elf.DT_STRTAB) break entry.d_val;
    } else return parsed;
    const strings = for (segments) |segment| {
        if (segment.p_type == elf.PT_LOAD and address -% segment.p_vaddr < segment.p_filesz) break segment.p_offset +| (address -% segment.p_vaddr);
    } else return error.NotElf;

    var needed: std.ArrayList([]const u8) = .empty;
    var search: std.ArrayList([]const u8) = .empty;
    for (entries) |entry| switch (entry.d_tag) {
        elf.DT_NULL => break,
        elf.DT_NEEDED => try needed.append(arena, try string(arena, file, strings +| entry.d_val)),
        elf.DT_RPATH, elf.DT_RUNPATH => {
            var list = try string(arena, file, strings +| entry.d_val);
            for ([_][]const u8{ "${ORIGIN}", "$ORIGIN" }) |variable| list = try std.mem.replaceOwned(u8, arena, list, variable, origin);
            var folders = std.mem.tokenizeScalar(u8, list, ':');
            while (folders.next()) |folder| if (folder[0] == '/') try search.append(arena, folder);
        },
        else => {},
    };
    parsed.needed = needed.items;
    parsed.search = search.items;
    return parsed;
}

/// As many whole items as the file has at `offset`.
fn table(file: sys.Fd, items: anytype, offset: u64) sys.Error![]const std.meta.Elem(@TypeOf(items)) {
    const bytes = try sys.readAt(file, std.mem.sliceAsBytes(items[0..]), offset);
    return items[0 .. bytes.len / @sizeOf(std.meta.Elem(@TypeOf(items)))];
}

fn string(arena: std.mem.Allocator, file: sys.Fd, offset: u64) ![]const u8 {
    var buffer: [sys.path_max]u8 = undefined;
    return arena.dupe(u8, std.mem.sliceTo(try sys.readAt(file, &buffer, offset), 0));
}
