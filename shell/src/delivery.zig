//! Sends the gateway what came of an operation: its outputs, the files that it changed, and its result.
const Link = @import("Link.zig");
const Outputs = @import("Outputs.zig");
const Result = @import("Result.zig");
const Run = @import("Run.zig");
const Slice = @import("Slice.zig");

/// May be repeated, on another link, until the run begins its next operation.
pub fn send(link: *Link, run: *Run, sequence: u32, refresh: bool) !void {
    inline for (.{ "stdout", "stderr", "content" }) |kind| {
        if (@field(run.result, kind)) |slice| if (slice.size > 0) try output(link, kind, null, slice);
    }
    const skipped = try run.collect(&.{}, Files{ .link = link });
    try sendResult(link, sequence, run.result.report, skipped, refresh);
    try link.flush();
}

pub fn sendResult(link: *Link, sequence: u32, report: Result.Report, skipped: Outputs.Skipped, refresh: bool) !void {
    try link.sendMessage(.{
        .type = "result",
        .sequence = sequence,
        .result = report,
        .skipped = skipped.named.items,
        .skippedCount = skipped.count,
        .refresh = refresh,
    });
}

const Files = struct {
    link: *Link,

    pub fn file(files: Files, path: []const u8, content: Slice) error{WriteFailed}!void {
        return output(files.link, "file", path, content);
    }
};

fn output(link: *Link, kind: []const u8, path: ?[]const u8, content: Slice) error{WriteFailed}!void {
    try link.sendMessage(.{ .type = "output", .kind = kind, .path = path, .size = content.size });
    var rest = content;
    // The size is promised, so a file that can't be read to its end costs the connection.
    while (rest.next() catch return error.WriteFailed) |bytes| try link.send(.content, 0, bytes);
}
