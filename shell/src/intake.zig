//! Takes a file that the gateway sends into the workspace: an input, or the content of an artifact_write.
const std = @import("std");
const path = @import("path.zig");
const Limits = @import("Limits.zig");
const Link = @import("Link.zig");
const Result = @import("Result.zig");
const Streams = @import("Streams.zig");
const Upload = @import("Upload.zig");
const Workspace = @import("Workspace.zig");

pub fn beginInput(workspace: *Workspace, limits: Limits, given: []const u8, size: u64, result: *Result) Result.Error!Upload {
    const normal = try path.normalize(given, result);
    for (Workspace.folders) |folder| {
        if (path.within(folder, normal)) return result.refuse(.invalid_request, "inputs are read-only, so {s} can't lie in {s}; put it under inputs/", .{ normal, folder });
    }
    return .begin(workspace, limits, ".", normal, size, result);
}

/// Reads `size` bytes of content into an upload, or past them if it fails. That failure goes in `result`; an error that
/// is returned is the link's.
pub fn store(link: *Link, streams: *Streams, begun: Result.Error!Upload, size: u64, hash: ?[]const u8, result: *Result) !void {
    var upload: ?Upload = begun catch |err| failed: {
        result.settle(err);
        break :failed null;
    };
    defer if (upload) |open_upload| open_upload.close();
    var memory: std.heap.ArenaAllocator = .init(std.heap.page_allocator);
    defer memory.deinit();
    var left = size;
    while (left > 0) {
        _ = memory.reset(.retain_capacity);
        const received = try link.receive(memory.allocator());
        switch (received.kind) {
            .message, .operation => return error.UnexpectedFrame,
            .content => {
                if (received.payload.len > left) return error.BadFrame;
                left -= received.payload.len;
                if (upload != null and result.report.status == .ok) upload.?.append(received.payload) catch |err| result.settle(err);
            },
            else => try streams.receive(received, link),
        }
    }
    if (upload != null and result.report.status == .ok) upload.?.commit(hash, result) catch |err| result.settle(err);
}
