//! The run's folder. Every path in it is resolved by the kernel, beneath a descriptor, so that no link and no race
//! leads out.
const Workspace = @This();
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const Result = @import("Result.zig");

root: sys.Fd,
/// Where it really lies: /workspace in a pod.
path: []const u8,
/// Nameless files for a child's stdout and stderr, out of its reach.
spools: [2]sys.Fd,
/// At least what the workspace holds, in bytes. Kept only under a limit.
used: u64 = 0,

pub const folders = [_][:0]const u8{ "outputs", "tmp", "logs" };
pub const beneath: sys.Resolve = .{ .beneath = true, .no_magiclinks = true };

pub fn open(path: [:0]const u8, result: *Result) Result.Error!Workspace {
    const root = sys.open(sys.cwd, path, .{ .DIRECTORY = true }, .{}) catch
        return result.refuse(.sandbox_unavailable, "the workspace {s} can't be opened as a folder: E{s}", .{ path, sys.errnoName() });
    var buffer: [sys.path_max]u8 = undefined;
    var workspace: Workspace = .{ .root = root, .path = try result.arena.dupe(u8, try sys.pathOf(root, &buffer)), .spools = undefined };
    for (folders) |name| {
        sys.do(.mkdirat, .{ root, name, 0o755 }) catch if (sys.errno != .EXIST) return unwritable(path, result);
        sys.close(workspace.folder(name) catch
            return result.refuse(.sandbox_unavailable, "{s}/{s} must be a folder, not a file or a link", .{ path, name }));
    }
    for (&workspace.spools) |*spool| {
        const name = scratchName();
        spool.* = sys.open(root, &name, .{ .ACCMODE = .RDWR, .CREAT = true, .EXCL = true }, .{}) catch return unwritable(path, result);
        try sys.do(.unlinkat, .{ root, &name, 0 });
    }
    return workspace;
}

pub fn close(workspace: Workspace) void {
    for ([_]sys.Fd{workspace.root} ++ workspace.spools) |fd| sys.close(fd);
}

fn unwritable(path: []const u8, result: *Result) error{Refused} {
    return result.refuse(.sandbox_unavailable, "the shell can't write in the workspace {s}: E{s}", .{ path, sys.errnoName() });
}

pub const ScratchName = [".paddock-".len + 16:0]u8;

pub fn scratchName() ScratchName {
    var random: [8]u8 = undefined;
    std.crypto.random.bytes(&random);
    return (".paddock-" ++ std.fmt.bytesToHex(random, .lower) ++ "").*;
}

/// One of `folders`, or ".". A link in its place is not followed.
pub fn folder(workspace: Workspace, name: [:0]const u8) sys.Error!sys.Fd {
    return sys.open(workspace.root, name, .{ .PATH = true, .DIRECTORY = true }, .{ .no_symlinks = true });
}

/// Opens a normal path. Links are followed for as long as they stay inside.
pub fn resolve(workspace: Workspace, path: [:0]const u8, flags: linux.O, result: *Result) Result.Error!sys.Fd {
    return sys.open(workspace.root, path, flags, beneath) catch |err| switch (sys.errno) {
        .XDEV => outside(path, result),
        .NOENT => result.refuse(.not_found, "{s} does not exist", .{path}),
        .NOTDIR => result.refuse(.not_found, "{s} goes through, or is, something that is not a folder", .{path}),
        .ACCES => result.refuse(.not_found, "{s} can't be opened: its mode, or a folder's, forbids it", .{path}),
        .LOOP => result.refuse(.invalid_request, "{s} goes through too many links", .{path}),
        .NAMETOOLONG => result.refuse(.invalid_request, "a name is longer than 255 bytes in {s}", .{path}),
        .NXIO => result.refuse(.invalid_request, "{s} is not a regular file", .{path}),
        else => err,
    };
}

pub fn outside(path: []const u8, result: *Result) error{Refused} {
    return result.refuse(.path_outside_workspace, "{s} goes through a link that is absolute or leaves the workspace", .{path});
}

/// Whether following `path` from `dir` would leave `dir`.
pub fn escapes(dir: sys.Fd, path: [:0]const u8) bool {
    sys.close(sys.open(dir, path, .{ .PATH = true }, beneath) catch return sys.errno == .XDEV);
    return false;
}
