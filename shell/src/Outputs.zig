//! Finds the files of outputs/ and logs/ that have changed since the last acknowledged collection. A file is known by
//! its path, inode, size and change time, which no process can set, so an unchanged one is never opened.
const Outputs = @This();
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const walk = @import("walk.zig");
const Result = @import("Result.zig");
const Workspace = @import("Workspace.zig");

acknowledged: Fingerprints = .empty,
collected: Fingerprints = .empty,
/// Whether the latest collection ran to its end.
complete: bool = false,
/// The latest change time among the files collected, in nanoseconds.
newest: i128 = 0,

const Fingerprints = std.AutoHashMapUnmanaged(u64, void);
const gpa = std.heap.page_allocator;

/// In one collection. The files beyond it wait for the next.
pub const files_max = 10_000;
const named_max = 100;

pub const Why = enum { path_outside_workspace, symlink, not_a_regular_file, name_not_utf8, unreadable, too_deep, too_large, too_many_files };

pub const Skipped = struct {
    named: std.ArrayList(struct { path: []const u8, why: Why }) = .empty,
    count: u64 = 0,
};

pub const Error = error{ OutOfMemory, WriteFailed } || sys.Error;

/// Calls `sink.file(path, Slice)` for the paths `first`, and then for each changed file, up to `bytes_max` in all:
/// holes and hard links cost a child nothing, so the files may add up to far more than the workspace holds.
pub fn collect(outputs: *Outputs, workspace: Workspace, first: []const [:0]const u8, bytes_max: u64, arena: std.mem.Allocator, sink: anytype) Error!Skipped {
    outputs.complete = false;
    outputs.collected.clearRetainingCapacity();
    var collector: Collector(@TypeOf(sink)) = .{ .outputs = outputs, .root = workspace.root, .bytes_left = bytes_max, .arena = arena, .sink = sink };
    for (first) |path| {
        const stat = try sys.statAt(workspace.root, path, linux.AT.SYMLINK_NOFOLLOW);
        try collector.visit(.{ .dir = workspace.root, .name = path, .path = path, .stat = stat });
    }
    for ([_][:0]const u8{ "outputs", "logs" }) |name| {
        const folder = workspace.folder(name) catch {
            try collector.skip(name, .unreadable);
            continue;
        };
        defer sys.close(folder);
        try walk.walk(folder, name, .{}, &collector);
    }
    outputs.complete = true;
    return collector.skipped;
}

/// The receiver has the last collection, so its files need not be sent again.
pub fn acknowledge(outputs: *Outputs) void {
    if (outputs.complete) std.mem.swap(Fingerprints, &outputs.acknowledged, &outputs.collected);
    outputs.complete = false;
}

/// Before Linux 6.13, and on some filesystems since, change times come from a clock that ticks every few milliseconds.
/// A child that rewrote a file within the tick of its last change would go unnoticed, so that tick is waited out.
pub fn outwaitClock(outputs: Outputs) void {
    for (0..20) |_| {
        if (sys.nanoseconds(.REALTIME_COARSE) > outputs.newest) return;
        sys.sleep(1);
    }
}

fn Collector(Sink: type) type {
    return struct {
        outputs: *Outputs,
        root: sys.Fd,
        arena: std.mem.Allocator,
        sink: Sink,
        bytes_left: u64,
        files_left: usize = files_max,
        skipped: Skipped = .{},

        pub const Error = Outputs.Error;

        pub fn visit(collector: *@This(), entry: walk.Entry) Outputs.Error!void {
            const stat = entry.stat;
            if (linux.S.ISDIR(stat.mode)) return;
            if (linux.S.ISLNK(stat.mode)) {
                return collector.skip(entry.path, if (Workspace.escapes(collector.root, entry.path)) .path_outside_workspace else .symlink);
            }
            if (!linux.S.ISREG(stat.mode)) return collector.skip(entry.path, .not_a_regular_file);
            if (!std.unicode.utf8ValidateSlice(entry.path)) return collector.skip(entry.path, .name_not_utf8);

            const outputs = collector.outputs;
            var hasher: std.hash.Wyhash = .init(0);
            hasher.update(entry.path);
            std.hash.autoHash(&hasher, .{ stat.ino, stat.size, stat.ctim });
            const fingerprint = hasher.final();
            if (outputs.collected.contains(fingerprint)) return;
            if (outputs.acknowledged.contains(fingerprint)) return outputs.collected.put(gpa, fingerprint, {});

            const size: u64 = @intCast(stat.size);
            if (collector.files_left == 0) return collector.skip(entry.path, .too_many_files);
            if (size > collector.bytes_left) return collector.skip(entry.path, .too_large);
            const file = entry.open() catch return collector.skip(entry.path, .unreadable);
            defer sys.close(file.fd);
            collector.sink.file(entry.path, file) catch |err| switch (@as(Outputs.Error, err)) {
                error.Errno => return collector.skip(entry.path, .unreadable),
                else => |other| return other,
            };
            collector.files_left -= 1;
            collector.bytes_left -= size;
            try outputs.collected.put(gpa, fingerprint, {});
            outputs.newest = @max(outputs.newest, @as(i128, stat.ctim.sec) * std.time.ns_per_s + stat.ctim.nsec);
        }

        pub fn blocked(collector: *@This(), path: []const u8, obstacle: walk.Obstacle) Outputs.Error!void {
            return collector.skip(path, if (obstacle == .too_deep) .too_deep else .unreadable);
        }

        fn skip(collector: *@This(), path: []const u8, why: Why) Outputs.Error!void {
            const skipped = &collector.skipped;
            skipped.count += 1;
            // One kind of fault, met thousands of times, must leave room to name the others.
            var alike: usize = 0;
            for (skipped.named.items) |other| alike += @intFromBool(other.why == why);
            if (alike >= named_max / 5 or skipped.named.items.len >= named_max) return;
            try skipped.named.append(collector.arena, .{ .path = try Result.text(collector.arena, path), .why = why });
        }
    };
}
