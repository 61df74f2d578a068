//! artifact_list: the entries of a folder, sorted by path. Past the limit it is the first ones that are kept.
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const envelope = @import("envelope.zig");
const walk = @import("walk.zig");
const Result = @import("Result.zig");
const Run = @import("Run.zig");

const entries_max = 10_000;
/// With long or escaped names, fewer entries fill a result.
const json_bytes_max = 4 << 20;

pub fn perform(run: *Run, list: envelope.List, result: *Result) Result.Error!void {
    const folder = try run.workspace.resolve(list.path, .{ .PATH = true }, result);
    defer sys.close(folder);
    var listing: Listing = .{ .kept = .init(gpa, {}) };
    defer listing.deinit();
    const stat = try sys.stat(folder);
    if (linux.S.ISDIR(stat.mode)) {
        try walk.walk(folder, list.path, .{ .recursive = list.recursive }, &listing);
    } else {
        try listing.visit(.{ .dir = folder, .name = "", .path = list.path, .stat = stat });
    }

    const entries = try result.arena.dupe(Result.Entry, listing.kept.items);
    std.mem.sortUnstable(Result.Entry, entries, {}, before);
    for (entries) |*entry| entry.path = try Result.text(result.arena, entry.path);
    result.report.entries = entries;
    result.report.truncated = listing.truncated;
}

/// Entries that drop out give their memory back, which an arena's wouldn't.
var heap: std.heap.DebugAllocator(.{ .safety = false, .stack_trace_frames = 0 }) = .init;
const gpa = heap.allocator();

const Listing = struct {
    /// The last in order is on top.
    kept: std.PriorityQueue(Result.Entry, void, descending),
    json_bytes: usize = 0,
    /// The first path that was dropped. Nothing after it may be kept.
    cut: ?[]const u8 = null,
    truncated: bool = false,

    pub const Error = error{OutOfMemory};

    pub fn visit(listing: *Listing, entry: walk.Entry) Error!void {
        if (listing.cut) |cut| if (std.mem.lessThan(u8, cut, entry.path)) return;
        try listing.kept.ensureUnusedCapacity(1);
        try listing.kept.add(.{
            .path = try gpa.dupe(u8, entry.path),
            .type = switch (entry.stat.mode & linux.S.IFMT) {
                linux.S.IFREG => .file,
                linux.S.IFDIR => .directory,
                linux.S.IFLNK => .symlink,
                else => .other,
            },
            .size = if (linux.S.ISREG(entry.stat.mode)) @intCast(entry.stat.size) else 0,
        });
        listing.json_bytes += jsonSize(entry.path);
        while (listing.kept.count() > entries_max or listing.json_bytes > json_bytes_max) {
            if (listing.cut) |cut| gpa.free(cut);
            listing.cut = listing.kept.remove().path;
            listing.json_bytes -= jsonSize(listing.cut.?);
            listing.truncated = true;
        }
    }

    pub fn blocked(listing: *Listing, _: []const u8, _: walk.Obstacle) Error!void {
        listing.truncated = true;
    }

    fn deinit(listing: *Listing) void {
        for (listing.kept.items) |entry| gpa.free(entry.path);
        if (listing.cut) |cut| gpa.free(cut);
        listing.kept.deinit();
    }
};

/// At least the size of an entry as JSON.
fn jsonSize(path: []const u8) usize {
    var size: usize = 64;
    for (path) |c| size += if (c < ' ' or c == '"' or c == '\\') 6 else if (c > '~') 3 else 1;
    return size;
}

fn before(_: void, a: Result.Entry, b: Result.Entry) bool {
    return std.mem.lessThan(u8, a.path, b.path);
}

fn descending(_: void, a: Result.Entry, b: Result.Entry) std.math.Order {
    return std.mem.order(u8, b.path, a.path);
}
