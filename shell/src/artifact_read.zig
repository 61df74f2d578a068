//! artifact_read: a range of one regular file.
const std = @import("std");
const sys = @import("sys.zig");
const envelope = @import("envelope.zig");
const Result = @import("Result.zig");
const Run = @import("Run.zig");
const Slice = @import("Slice.zig");

pub fn perform(run: *Run, read: envelope.Read, result: *Result) Result.Error!void {
    // Without NONBLOCK, opening a FIFO would wait for a writer.
    const file = try run.workspace.resolve(read.path, .{ .NONBLOCK = true, .NOCTTY = true }, result);
    run.open_file = file;
    const stat = try sys.stat(file);
    if (std.os.linux.S.ISDIR(stat.mode)) return result.refuse(.invalid_request, "{s} is a folder; use artifact_list", .{read.path});
    if (!std.os.linux.S.ISREG(stat.mode)) return result.refuse(.invalid_request, "{s} is not a regular file", .{read.path});

    const file_size: u64 = @intCast(stat.size);
    const left = file_size -| read.offset;
    const content: Slice = .{ .fd = file, .offset = read.offset, .size = @min(left, read.max_bytes) };
    result.report.hash = try result.arena.dupe(u8, &try content.hash());
    result.report.size = content.size;
    result.report.fileSize = file_size;
    result.report.truncated = content.size < left;
    result.content = content;
}
