//! artifact_write: one file, written atomically, where the run's mode allows.
const std = @import("std");
const sys = @import("sys.zig");
const envelope = @import("envelope.zig");
const path = @import("path.zig");
const walk = @import("walk.zig");
const Result = @import("Result.zig");
const Run = @import("Run.zig");
const Slice = @import("Slice.zig");
const Upload = @import("Upload.zig");
const Workspace = @import("Workspace.zig");

pub fn perform(run: *Run, write: envelope.Write, result: *Result) Result.Error!void {
    if (write.content == .ref) return copy(run, write, result);
    var upload = try begin(run, write, result);
    defer upload.close();
    try upload.append(write.content.bytes);
    try upload.commit(null, result);
}

/// The standalone shell has no artifact store but its workspace, so there a hash names one of the workspace's files.
fn copy(run: *Run, write: envelope.Write, result: *Result) Result.Error!void {
    _ = try areaOf(run, write.path, result);
    var search: Search = .{ .hash = write.content.ref, .bytes_left = run.limits.artifactBytes() };
    walk.walk(run.workspace.root, ".", .{}, &search) catch {};
    const source = search.found orelse
        return result.refuse(.not_found, "contentRef must be the hash (sha256:…) of a file in the workspace, and none has {s}", .{search.hash});
    defer sys.close(source.fd);
    var sized = write;
    sized.size = source.size;
    var upload = try begin(run, sized, result);
    defer upload.close();
    try upload.copy(source);
    try upload.commit(search.hash, result);
}

const Search = struct {
    hash: []const u8,
    /// Holes cost a child nothing, and would take hours to hash.
    bytes_left: u64,
    found: ?Slice = null,

    pub const Error = error{Found};

    pub fn visit(search: *Search, entry: walk.Entry) Error!void {
        if (!std.os.linux.S.ISREG(entry.stat.mode) or entry.stat.size > search.bytes_left) return;
        const file = entry.open() catch return;
        search.bytes_left -= file.size;
        const hash = file.hash() catch return sys.close(file.fd);
        if (!std.mem.eql(u8, &hash, search.hash)) return sys.close(file.fd);
        search.found = file;
        return error.Found;
    }

    pub fn blocked(_: *Search, _: []const u8, _: walk.Obstacle) Error!void {}
};

/// Every check, for content that is at hand or still to come.
pub fn begin(run: *Run, write: envelope.Write, result: *Result) Result.Error!Upload {
    const area = try areaOf(run, write.path, result);
    if (write.size > write.max_bytes orelse write.size) {
        return result.refuse(.too_large, "the content is {d} bytes, more than maxBytes ({d})", .{ write.size, write.max_bytes.? });
    }
    return .begin(run.workspace, run.limits, area, write.path, write.size, result);
}

/// The writable folder that `file` lies in.
fn areaOf(run: *Run, file: [:0]const u8, result: *Result) Result.Error![:0]const u8 {
    if (Workspace.escapes(run.workspace.root, file)) return Workspace.outside(file, result);
    const allowed = run.modes.files.artifactFolders();
    for (allowed) |folder| if (std.mem.eql(u8, folder, ".") or path.within(folder, file)) return folder;
    const names = if (allowed.len == 0) "nothing" else try std.mem.join(result.arena, ", ", @ptrCast(allowed));
    return result.refuse(.path_not_writable, "in the mode {t}, artifact_write may write {s}; not {s}", .{ run.modes.files, names, file });
}
