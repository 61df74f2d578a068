//! artifact_write: one file, written atomically, where the run's mode allows.
const std = @import("std");
const envelope = @import("envelope.zig");
const path = @import("path.zig");
const Result = @import("Result.zig");
const Run = @import("Run.zig");
const Upload = @import("Upload.zig");
const Workspace = @import("Workspace.zig");

pub fn perform(run: *Run, write: envelope.Write, result: *Result) Result.Error!void {
    var upload = try begin(run, write, result);
    defer upload.close();
    switch (write.content) {
        .bytes => |bytes| try upload.append(bytes),
        .ref => |hash| return result.refuse(.not_found, "the standalone shell has no artifact store to find {s} in; give content or contentBase64", .{hash}),
    }
    try upload.commit(null, result);
}

/// Every check, for content that is at hand or still to come.
pub fn begin(run: *Run, write: envelope.Write, result: *Result) Result.Error!Upload {
    if (Workspace.escapes(run.workspace.root, write.path)) return Workspace.outside(write.path, result);
    const allowed = run.modes.files.artifactFolders();
    const area = for (allowed) |folder| {
        if (std.mem.eql(u8, folder, ".") or path.within(folder, write.path)) break folder;
    } else {
        const names = if (allowed.len == 0) "nothing" else try std.mem.join(result.arena, ", ", @ptrCast(allowed));
        return result.refuse(.path_not_writable, "in the mode {t}, artifact_write may write {s}; not {s}", .{ run.modes.files, names, write.path });
    };
    if (write.size > write.max_bytes orelse write.size) {
        return result.refuse(.too_large, "the content is {d} bytes, more than maxBytes ({d})", .{ write.size, write.max_bytes.? });
    }
    return .begin(run.workspace, run.limits, area, write.path, write.size, result);
}
