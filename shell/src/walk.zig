//! Visits everything beneath a folder, following no link, in memory that depends on the depth alone.
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const Slice = @import("Slice.zig");

pub const depth_max = 128;

pub const Entry = struct {
    dir: sys.Fd,
    name: [:0]const u8,
    path: [:0]const u8,
    stat: linux.Stat,

    /// All of a regular file. The caller closes it.
    pub fn open(entry: Entry) sys.Error!Slice {
        const fd = try sys.open(entry.dir, entry.name, .{ .NONBLOCK = true, .NOCTTY = true }, .{ .no_symlinks = true });
        return .{ .fd = fd, .size = @intCast(entry.stat.size) };
    }
};

/// Why a walk couldn't see inside a folder.
pub const Obstacle = enum { unreadable, too_deep };

pub const Options = struct {
    recursive: bool = true,
    /// Look into folders whose mode forbids it, by lending their owner the right for a moment.
    force: bool = false,
};

/// Calls `visitor.visit(Entry)` for each entry and `visitor.blocked(path, Obstacle)` for each folder that stays shut.
/// `folder` is any descriptor of the folder, and `path` its name in the workspace.
pub fn walk(folder: sys.Fd, path: []const u8, options: Options, visitor: anytype) @TypeOf(visitor.*).Error!void {
    var buffer: [sys.path_max]u8 = undefined;
    const prefix = if (std.mem.eql(u8, path, ".")) "" else path;
    @memcpy(buffer[0..prefix.len], prefix);
    return descend(folder, &buffer, prefix.len, 1, options, visitor);
}

fn descend(folder: sys.Fd, buffer: *[sys.path_max]u8, length: usize, depth: usize, options: Options, visitor: anytype) @TypeOf(visitor.*).Error!void {
    const path = buffer[0..length];
    if (depth > depth_max) return visitor.blocked(path, .too_deep);
    const shut = if (options.force) lend(folder) else null;
    defer if (shut) |mode| chmod(folder, mode);
    var names: sys.Names = .{ .fd = sys.open(folder, ".", .{ .DIRECTORY = true }, .{}) catch return visitor.blocked(path, .unreadable) };
    defer sys.close(names.fd);

    const start = if (length == 0) 0 else length + 1;
    while (names.next() catch return visitor.blocked(path, .unreadable)) |name| {
        const end = start + name.len;
        if (end >= buffer.len) {
            try visitor.blocked(path, .too_deep);
            continue;
        }
        if (length > 0) buffer[length] = '/';
        @memcpy(buffer[start .. end + 1], name[0 .. name.len + 1]);
        // A running child may remove or replace an entry at any moment.
        const stat = sys.statAt(folder, name, linux.AT.SYMLINK_NOFOLLOW) catch continue;
        try visitor.visit(.{ .dir = folder, .name = name, .path = buffer[0..end :0], .stat = stat });
        if (!options.recursive or !linux.S.ISDIR(stat.mode)) continue;
        const inner = sys.open(folder, name, .{ .PATH = true, .DIRECTORY = true }, .{ .no_symlinks = true }) catch continue;
        defer sys.close(inner);
        try descend(inner, buffer, end, depth + 1, options, visitor);
    }
}

/// Returns the mode to put back, if it was changed.
fn lend(folder: sys.Fd) ?u32 {
    const mode = (sys.stat(folder) catch return null).mode & 0o7777;
    if (mode & 0o500 == 0o500) return null;
    chmod(folder, mode | 0o500);
    return mode;
}

fn chmod(folder: sys.Fd, mode: u32) void {
    var link: sys.ProcPath = undefined;
    sys.do(.fchmodat, .{ sys.cwd, sys.procPath(&link, "self/fd/{d}", .{folder}), mode }) catch {};
}
