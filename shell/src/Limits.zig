//! The limits on disk, processes and memory: what the kernel is told, and the measurements that give a failure its
//! true reason.
const Limits = @This();
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const tree = @import("tree.zig");
const walk = @import("walk.zig");
const Result = @import("Result.zig");
const Workspace = @import("Workspace.zig");

workspace_bytes: ?u64 = null,
/// Threads count, as they do for the kernel.
processes: u64 = 128,
/// How many jobs may run side by side, each with that many: one command, and any browsers.
jobs: u64 = 1,
/// Whether the cgroup is the run's alone, as in a pod.
exclusive: bool,
/// Whether the UID is. Otherwise others' processes count against the kernel's limit, which must leave room for them.
own_uid: bool = false,
/// The cgroup's file that counts out-of-memory kills.
oom_counter: ?sys.Fd,
/// The shell's own oom_score_adj, and its value at start.
oom_score: ?struct { fd: sys.Fd, original: i32 },

/// Must come before the shell stops being dumpable, which gives its files in /proc to root.
pub fn init(exclusive: bool) Limits {
    var limits: Limits = .{ .exclusive = exclusive, .oom_counter = openOomCounter(), .oom_score = null };
    const score = sys.open(sys.cwd, "/proc/self/oom_score_adj", .{ .ACCMODE = .RDWR }, .{}) catch return limits;
    var buffer: [16]u8 = undefined;
    const digits = std.mem.trim(u8, sys.readAt(score, &buffer, 0) catch "", "\n");
    limits.oom_score = .{ .fd = score, .original = std.fmt.parseInt(i32, digits, 10) catch 0 };
    return limits;
}

/// The most that one collection of outputs may add up to.
pub fn artifactBytes(limits: Limits) u64 {
    return limits.workspace_bytes orelse 1 << 30;
}

/// In the child, before exec.
pub fn impose(limits: Limits) sys.Error!void {
    try lower(.CORE, 0);
    if (limits.workspace_bytes) |bytes| try lower(.FSIZE, bytes);
    // The kernel counts by UID. It must let one process too many through, so that the reaper can see the limit
    // exceeded, beside the shell, the reaper and whatever the container runtime keeps in the pod under that UID.
    const runtime_processes = 4;
    var others = 2 + runtime_processes + (limits.jobs - 1) * (limits.processes + 2);
    if (!limits.own_uid) {
        var machine: linux.Sysinfo = undefined;
        try sys.do(.sysinfo, .{&machine});
        others += machine.procs;
    }
    try lower(.NPROC, others + limits.processes + 1);
}

fn lower(resource: linux.rlimit_resource, value: u64) sys.Error!void {
    var limit: linux.rlimit = undefined;
    try sys.do(.prlimit64, .{ 0, @intFromEnum(resource), null, &limit });
    limit = .{ .cur = @min(value, limit.max), .max = @min(value, limit.max) };
    try sys.do(.prlimit64, .{ 0, @intFromEnum(resource), &limit, null });
}

// Memory

/// Whether a kill for lack of memory can only have been of the one job.
pub fn ownsMemory(limits: Limits) bool {
    return limits.exclusive and limits.jobs == 1;
}

/// A process forked while this is on is the kernel's first choice when memory runs out.
pub fn volunteerForOom(limits: Limits, on: bool) void {
    const score = limits.oom_score orelse return;
    var buffer: [16]u8 = undefined;
    sys.writeAt(score.fd, buffer[0..std.fmt.printInt(&buffer, if (on) 1000 else score.original, 10, .lower, .{})], 0) catch {};
}

pub fn oomKills(limits: Limits) u64 {
    var buffer: [512]u8 = undefined;
    return parseOomKills(sys.readAt(limits.oom_counter orelse return 0, &buffer, 0) catch return 0);
}

fn parseOomKills(text: []const u8) u64 {
    var words = std.mem.tokenizeAny(u8, text, " \n");
    while (words.next()) |word| {
        if (std.mem.eql(u8, word, "oom_kill")) return std.fmt.parseInt(u64, words.next() orelse "", 10) catch 0;
    }
    return 0;
}

fn openOomCounter() ?sys.Fd {
    const membership = sys.open(sys.cwd, "/proc/self/cgroup", .{}, .{}) catch return null;
    defer sys.close(membership);
    var buffer: [sys.path_max]u8 = undefined;
    const text = sys.read(membership, &buffer) catch return null;
    for ([_][3][]const u8{ .{ ":memory:", "/memory", "memory.oom_control" }, .{ "0::", "", "memory.events" } }) |version| {
        const marker, const mount, const file = version;
        const start = std.mem.indexOf(u8, text, marker) orelse continue;
        // A container has its own cgroup mounted at the top.
        for ([_][]const u8{ std.mem.sliceTo(text[start + marker.len ..], '\n'), "" }) |group| {
            var path: [sys.path_max]u8 = undefined;
            const name = std.fmt.bufPrintZ(&path, "/sys/fs/cgroup{s}{s}/{s}", .{ mount, group, file }) catch continue;
            return sys.open(sys.cwd, name, .{}, .{}) catch continue;
        }
    }
    return null;
}

// Disk

/// What an entry is charged at least, so that empty files aren't free.
const entry_bytes = 1024;

/// At least what a new file of this size takes.
pub fn footprint(size: u64) u64 {
    return std.mem.alignForward(u64, size + 1, 4096);
}

/// Refuses a file of `size` bytes that the workspace has no room for.
pub fn reserve(limits: Limits, workspace: *Workspace, size: u64, result: *Result) Result.Error!void {
    const limit = limits.workspace_bytes orelse return;
    if (workspace.used + size <= limit) return;
    workspace.used = measure(workspace.*).bytes;
    if (workspace.used + size <= limit) return;
    return result.refuse(.workspace_full, "{d} more bytes don't fit: the workspace holds {d} of its {d}", .{ size, workspace.used, limit });
}

pub const Usage = struct {
    bytes: u64 = 0,
    /// Some folder lies deeper than a walk goes, and could hold anything.
    hidden: bool = false,

    pub const Error = error{};

    pub fn visit(usage: *Usage, entry: walk.Entry) Error!void {
        const names: u64 = if (linux.S.ISDIR(entry.stat.mode)) 1 else @max(1, entry.stat.nlink);
        usage.bytes += @max(entry_bytes, allocated(entry.stat) / names);
    }

    pub fn blocked(usage: *Usage, _: []const u8, obstacle: walk.Obstacle) Error!void {
        if (obstacle == .too_deep) usage.hidden = true;
    }
};

/// The workspace's files, and those without a name that the caller's descendants hold open.
pub fn measure(workspace: Workspace) Usage {
    var usage: Usage = .{};
    try walk.walk(workspace.root, ".", .{ .force = true }, &usage);
    if (tree.isEmpty()) return usage;
    var nameless: Nameless = .{ .device = (sys.stat(workspace.root) catch return usage).dev };
    _ = tree.visit(&nameless);
    usage.bytes += nameless.bytes;
    return usage;
}

const Nameless = struct {
    device: linux.dev_t,
    bytes: u64 = 0,
    /// Forked processes share files. Past this many, a shared one counts for each that holds it.
    seen: [256]linux.ino_t = undefined,
    seen_count: usize = 0,

    pub fn process(nameless: *Nameless, pid: sys.Pid) bool {
        var path: sys.ProcPath = undefined;
        var names: sys.Names = .{ .fd = sys.open(sys.cwd, sys.procPath(&path, "{d}/fd", .{pid}), .{ .DIRECTORY = true }, .{}) catch return true };
        defer sys.close(names.fd);
        while (names.next() catch null) |name| {
            const stat = sys.statAt(names.fd, name, 0) catch continue;
            if (stat.nlink > 0 or stat.dev != nameless.device) continue;
            if (std.mem.indexOfScalar(linux.ino_t, nameless.seen[0..nameless.seen_count], stat.ino) != null) continue;
            nameless.bytes += allocated(stat);
            if (nameless.seen_count == nameless.seen.len) continue;
            nameless.seen[nameless.seen_count] = stat.ino;
            nameless.seen_count += 1;
        }
        return true;
    }

    pub fn thread(_: *Nameless, _: sys.Pid) bool {
        return true;
    }
};

fn allocated(stat: linux.Stat) u64 {
    return @as(u64, @intCast(stat.blocks)) * 512;
}

test "the kill counter is read from either version of cgroups" {
    try std.testing.expectEqual(3, parseOomKills("oom_kill_disable 0\nunder_oom 0\noom_kill 3\n"));
    try std.testing.expectEqual(2, parseOomKills("low 0\nhigh 0\nmax 41\noom 5\noom_kill 2\noom_group_kill 1\n"));
}
