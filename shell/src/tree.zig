//! The descendants of the calling process, which must be a subreaper so that none can leave. They are found through
//! /proc, parent by parent, and signalled by id: never with kill(-1), which would reach the rest of the machine.
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");

pub const wait_all = 0x40000000; // __WALL: whatever signal a child ends with

pub fn becomeSubreaper() sys.Error!void {
    try sys.do(.prctl, .{ @intFromEnum(linux.PR.SET_CHILD_SUBREAPER), 1 });
}

pub fn visible() bool {
    sys.close(sys.open(sys.cwd, "/proc/thread-self/children", .{}, .{}) catch return false);
    return true;
}

/// Children that look after their own descendants: the shell's reapers. Nothing here visits or ends them.
var branches: [8]sys.Pid = @splat(0);

/// Forks such a child. Returns 0 in it.
pub fn branch() sys.Error!sys.Pid {
    const free = std.mem.indexOfScalar(sys.Pid, &branches, 0).?;
    const pid = try sys.fork();
    if (pid == 0) branches = @splat(0) else branches[free] = pid;
    return pid;
}

fn forget(pid: sys.Pid) bool {
    branches[std.mem.indexOfScalar(sys.Pid, &branches, pid) orelse return false] = 0;
    return true;
}

/// Waits for a branch that is about to exit, unless it has been pruned.
pub fn bury(pid: sys.Pid) void {
    if (forget(pid)) _ = sys.wait(pid) catch {};
}

/// Ends a branch that has failed to look after its descendants, and them with it.
pub fn prune(pid: sys.Pid) void {
    _ = forget(pid);
    end();
}

/// The processes still to visit in one pass. Any limit on processes is met long before this is full.
var queue: [1 << 16]sys.Pid = @splat(0);

/// Calls `visitor.process(pid)` for each descendant, parents first, and `visitor.thread(tid)` for each of its threads.
/// Either ends the pass by returning false. A process that moves in the tree meanwhile may be missed.
/// Returns the processes found, which are good until the next pass.
pub fn visit(visitor: anytype) []const sys.Pid {
    queue[0] = linux.getpid();
    var length: usize = 1;
    var next: usize = 0;
    pass: while (next < length) : (next += 1) {
        const pid = queue[next];
        if (next > 0 and !visitor.process(pid)) break;
        var path: sys.ProcPath = undefined;
        var threads: sys.Names = .{ .fd = sys.open(sys.cwd, sys.procPath(&path, "{d}/task", .{pid}), .{ .DIRECTORY = true }, .{}) catch continue };
        defer sys.close(threads.fd);
        while (threads.next() catch null) |name| {
            const tid = std.fmt.parseInt(sys.Pid, name, 10) catch continue;
            if (next > 0 and !visitor.thread(tid)) break :pass;
            length = enqueueChildren(sys.procPath(&path, "{d}/task/{d}/children", .{ pid, tid }), length);
        }
    }
    return queue[1..length];
}

fn enqueueChildren(path: [:0]const u8, start: usize) usize {
    const file = sys.open(sys.cwd, path, .{}, .{}) catch return start;
    defer sys.close(file);
    var length = start;
    var pid: sys.Pid = 0;
    var buffer: [1024]u8 = undefined;
    while (true) {
        const bytes = sys.read(file, &buffer) catch return length;
        if (bytes.len == 0) return length;
        // Each id ends in a space. Zero is never queued: to kill() it means the caller's own group.
        for (bytes) |c| if (std.ascii.isDigit(c)) {
            pid = pid * 10 + (c - '0');
        } else if (pid > 0) {
            if (length == queue.len) return length;
            queue[length] = pid;
            length += @intFromBool(std.mem.indexOfScalar(sys.Pid, &branches, pid) == null);
            pid = 0;
        };
    }
}

/// The number of threads among the descendants, counted up to `enough`.
pub fn count(enough: u64) u64 {
    var counter: struct {
        enough: u64,
        threads: u64 = 0,

        fn process(_: *@This(), _: sys.Pid) bool {
            return true;
        }

        fn thread(counter: *@This(), _: sys.Pid) bool {
            counter.threads += 1;
            return counter.threads < counter.enough;
        }
    } = .{ .enough = enough };
    _ = visit(&counter);
    return counter.threads;
}

/// Whether `target`, as kill() reads it, is a descendant, one of their threads or one of their groups.
pub fn has(target: sys.Pid) bool {
    var finder: struct {
        target: sys.Pid,
        found: bool = false,

        fn process(finder: *@This(), pid: sys.Pid) bool {
            finder.found = finder.target < 0 and finder.target == -(sys.handle(.getpgid, .{pid}) catch 0);
            return !finder.found;
        }

        fn thread(finder: *@This(), tid: sys.Pid) bool {
            finder.found = finder.target == tid;
            return !finder.found;
        }
    } = .{ .target = target };
    _ = visit(&finder);
    return finder.found;
}

pub fn isEmpty() bool {
    var info: linux.siginfo_t = undefined;
    sys.do(.waitid, .{ @intFromEnum(linux.P.ALL), 0, &info, linux.W.EXITED | linux.W.NOHANG | linux.W.NOWAIT | wait_all, null }) catch return true;
    return false;
}

/// Returns when no descendant is left outside the branches.
pub fn end() void {
    var killer: struct {
        own_session: sys.Pid,

        /// A process is killed before its children are read, so it adds none afterwards. Its group goes with it in one
        /// step, which no fork outruns; outside the caller's session, a group can only hold descendants.
        fn process(killer: *@This(), pid: sys.Pid) bool {
            if (sys.handle(.getsid, .{pid}) catch killer.own_session != killer.own_session) {
                const group = sys.handle(.getpgid, .{pid}) catch 0;
                if (group > 1) _ = linux.kill(-group, linux.SIG.KILL);
            }
            _ = linux.kill(pid, linux.SIG.KILL);
            return true;
        }

        fn thread(_: *@This(), _: sys.Pid) bool {
            return true;
        }
    } = .{ .own_session = sys.handle(.getsid, .{0}) catch 0 };
    while (!isEmpty()) {
        const found = visit(&killer);
        if (found.len == 0 and !std.mem.allEqual(sys.Pid, &branches, 0)) return;
        var reaped = false;
        for (found) |pid| reaped = sys.call(.wait4, .{ pid, null, linux.W.NOHANG | wait_all, null }) catch 0 > 0 or reaped;
        if (!reaped) sys.sleep(1);
    }
}
