//! A file on its way into the workspace. It appears whole, by a rename, or not at all.
const Upload = @This();
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const Hasher = @import("Hasher.zig");
const Limits = @import("Limits.zig");
const Result = @import("Result.zig");
const Slice = @import("Slice.zig");
const Workspace = @import("Workspace.zig");

workspace: *Workspace,
path: [:0]const u8,
dir: sys.Fd,
file: sys.Fd,
scratch: Workspace.ScratchName,
size: u64 = 0,
hasher: Hasher = .{},

/// Starts the normal path `path`, making its folders. It must really lie in `area`, a folder of the workspace or ".".
pub fn begin(workspace: *Workspace, limits: Limits, area: [:0]const u8, path: [:0]const u8, size: u64, result: *Result) Result.Error!Upload {
    if (std.mem.eql(u8, path, area)) return result.refuse(.invalid_request, "{s} is a folder; name a file in it", .{path});
    const inner = if (std.mem.eql(u8, area, ".")) path else path[area.len + 1 ..];
    const top = workspace.folder(area) catch return explain(path, result);
    defer sys.close(top);
    if (Workspace.escapes(top, inner)) return result.refuse(.path_not_writable, "{s} goes through a link that leaves {s}", .{ path, area });
    try limits.reserve(workspace, size, result);

    const parent = try result.arena.dupeZ(u8, std.fs.path.dirnamePosix(inner) orelse ".");
    const dir = makeFolders(top, parent) catch return explain(path, result);
    errdefer sys.close(dir);
    const scratch = Workspace.scratchName();
    const file = sys.open(dir, &scratch, .{ .ACCMODE = .WRONLY, .CREAT = true, .EXCL = true }, .{}) catch return explain(path, result);
    return .{ .workspace = workspace, .path = path, .dir = dir, .file = file, .scratch = scratch };
}

/// Cuts `path` short in place to name each parent, and leaves it as it was.
fn makeFolders(top: sys.Fd, path: [:0]u8) sys.Error!sys.Fd {
    const flags: linux.O = .{ .PATH = true, .DIRECTORY = true };
    if (sys.open(top, path, flags, Workspace.beneath)) |dir| return dir else |err| if (sys.errno != .NOENT) return err;
    const slash = std.mem.lastIndexOfScalar(u8, path, '/');
    const parent = if (slash) |at| parent: {
        path[at] = 0;
        defer path[at] = '/';
        break :parent try makeFolders(top, path[0..at :0]);
    } else top;
    defer if (slash != null) sys.close(parent);
    try sys.do(.mkdirat, .{ parent, path[if (slash) |at| at + 1 else 0..], 0o755 });
    return sys.open(top, path, flags, Workspace.beneath);
}

pub fn append(upload: *Upload, bytes: []const u8) sys.Error!void {
    try sys.writeAt(upload.file, bytes, upload.size);
    upload.hasher.update(bytes);
    upload.size += bytes.len;
}

pub fn copy(upload: *Upload, content: Slice) sys.Error!void {
    var rest = content;
    while (try rest.next()) |bytes| try upload.append(bytes);
}

/// Puts the file in place, if it has the hash expected, and reports its size and hash.
pub fn commit(upload: *Upload, expected: ?[]const u8, result: *Result) Result.Error!void {
    const hash = try result.arena.dupe(u8, &upload.hasher.digest());
    if (!std.mem.eql(u8, expected orelse hash, hash)) {
        return result.refuse(.invalid_request, "the content that arrived is {s}, not {s}", .{ hash, expected.? });
    }
    const name = upload.path[upload.path.len - std.fs.path.basenamePosix(upload.path).len ..];
    sys.do(.renameat, .{ upload.dir, &upload.scratch, upload.dir, name }) catch return explain(upload.path, result);
    upload.workspace.used += Limits.footprint(upload.size);
    result.report.size = upload.size;
    result.report.hash = hash;
}

/// Leaves nothing behind of a file that wasn't committed.
pub fn close(upload: Upload) void {
    sys.do(.unlinkat, .{ upload.dir, &upload.scratch, 0 }) catch {};
    sys.close(upload.file);
    sys.close(upload.dir);
}

fn explain(path: []const u8, result: *Result) Result.Error {
    return switch (sys.errno) {
        .XDEV => Workspace.outside(path, result),
        .ISDIR => result.refuse(.invalid_request, "{s} is a folder; name a file in it", .{path}),
        .NAMETOOLONG => result.refuse(.invalid_request, "a name is longer than 255 bytes in {s}", .{path}),
        .NOTDIR, .EXIST, .LOOP, .NOENT => result.refuse(.path_not_writable, "{s} goes through something that is not a folder", .{path}),
        .ACCES, .PERM, .ROFS => result.refuse(.path_not_writable, "the mode of a folder forbids writing {s}", .{path}),
        else => error.Errno,
    };
}
