//! The process that stands between the shell and one command or browser. It starts the command confined, moves its input and
//! output, holds it to its limits, and is the subreaper that ends all of its descendants. Being a process of its own, it
//! keeps time while the shell waits for the network, and it cleans up even when the shell is killed.
const Reaper = @This();
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const broker = @import("broker.zig");
const tree = @import("tree.zig");
const Limits = @import("Limits.zig");
const Sandbox = @import("Sandbox.zig");
const Workspace = @import("Workspace.zig");

command: Command,
/// The verdict goes out on this socket. Its end, for any reason, stops the command.
control: sys.Fd,
/// The count when the command began.
oom_kills: u64,
verdict: Verdict = .{},
/// What become the child's descriptors 0 to 4.
child_fds: [5]?sys.Fd = @splat(null),
listener: ?sys.Fd = null,
stdin: ?sys.Fd = null,
streams: [2]?sys.Fd = @splat(null),

/// All of it is ready before the fork, after which nothing is allocated.
pub const Command = struct {
    program: [*:0]const u8,
    argv: [*:null]const ?[*:0]const u8,
    envp: [*:null]const ?[*:0]const u8,
    cwd: sys.Fd,
    stdin: []const u8 = "",
    /// What the child reads from descriptor 3. It must fit in a pipe.
    token: ?[]const u8 = null,
    /// A browser's descriptors 3 and 4. A browser is watched less often, and its output is cut short, not punished.
    devtools: ?sys.Fd = null,
    timeout_ms: u64,
    max_output_bytes: u64,
    sandbox: *const Sandbox,
    workspace: *const Workspace,
    limits: *const Limits,
};

pub fn terminated(arena: std.mem.Allocator, strings: []const []const u8) error{OutOfMemory}![*:null]const ?[*:0]const u8 {
    const pointers = try arena.allocSentinel(?[*:0]const u8, strings.len, null);
    for (pointers, strings) |*pointer, string| pointer.* = try arena.dupeZ(u8, string);
    return pointers;
}

pub const Verdict = struct {
    ending: Ending = .exited,
    errno: linux.E = .SUCCESS,
    /// The first process's wait status. Unless it ends by itself, it is killed.
    status: u32 = linux.SIG.KILL,
    output_bytes: [2]u64 = .{ 0, 0 },
    workspace_used: u64 = 0,
    ended_at: u64 = 0,
};

pub const Ending = enum { exited, not_confined, not_executed, stopped, timeout, output_limit, processes, memory, disk, depth };

/// The pause between two looks at processes, memory and disk. A slow look lengthens it.
const command_watch_ms = 10;
const browser_watch_ms = 250;

var child_stack: [64 * 1024]u8 align(16) = @splat(0);
var buffer: [64 * 1024]u8 = @splat(0);

/// The whole life of the forked process.
pub fn main(command: Command, control: sys.Fd, oom_kills: u64) noreturn {
    var reaper: Reaper = .{ .command = command, .control = control, .oom_kills = oom_kills };
    const verdict = &reaper.verdict;
    verdict.ending = reaper.supervise() catch ending: {
        verdict.errno = sys.errno;
        break :ending .not_confined;
    };
    tree.end();
    for (0..2) |stream| while (reaper.streams[stream] != null) {
        const ending = reaper.spool(stream) orelse continue;
        if (verdict.ending == .exited) verdict.ending = ending;
        break;
    };
    const overflow = reaper.checkDisk(verdict.status != 0);
    if (verdict.ending == .exited) verdict.ending = overflow orelse .exited;
    verdict.ended_at = sys.now();
    _ = linux.write(control, std.mem.asBytes(verdict), @sizeOf(Verdict));
    linux.exit_group(0);
}

fn supervise(reaper: *Reaper) sys.Error!Ending {
    const command = &reaper.command;
    // Out of the shell's group and deaf to signals, it outlives a Ctrl-C for long enough to clean up.
    try sys.do(.rt_sigprocmask, .{ linux.SIG.SETMASK, &@as(u64, std.math.maxInt(u64)), null, 8 });
    try sys.do(.setpgid, .{ 0, 0 });
    try tree.becomeSubreaper();
    try reaper.closeShellDescriptors();
    const deaths = try sys.handle(.signalfd4, .{ -1, &@as(u64, 1 << (linux.SIG.CHLD - 1)), 8, sys.cloexec });
    const first = try reaper.spawn();
    if (reaper.verdict.ending != .exited) return reaper.verdict.ending;

    const deadline = sys.now() + command.timeout_ms;
    const watch_interval_ms: u64 = if (command.devtools == null) command_watch_ms else browser_watch_ms;
    var next_watch = sys.now() + watch_interval_ms;
    while (true) {
        var fds = [_]linux.pollfd{
            sys.readable(reaper.streams[0]), sys.readable(reaper.streams[1]), sys.writable(reaper.stdin),
            sys.readable(reaper.listener),   sys.readable(deaths),            sys.readable(reaper.control),
        };
        try sys.poll(&fds, @min(deadline, next_watch));
        for (0..2) |stream| if (fds[stream].revents != 0) if (reaper.spool(stream)) |ending| return ending;
        if (fds[2].revents != 0) reaper.feed();
        if (fds[3].revents & linux.POLL.IN != 0) broker.answer(reaper.listener.?, command.sandbox.writable);
        if (fds[3].revents & linux.POLL.HUP != 0) reaper.listener = null;
        if (fds[4].revents != 0) {
            _ = try sys.read(deaths, buffer[0..@sizeOf(linux.signalfd_siginfo)]);
            // What the first process leaves behind shows whether it met the limit.
            if (reaper.reap(first)) return if (!tree.isEmpty() and reaper.crowded(1)) .processes else .exited;
        }
        if (fds[5].revents != 0) return .stopped;

        const now = sys.now();
        if (now >= deadline) return .timeout;
        if (now < next_watch) continue;
        if (reaper.crowded(0)) return .processes;
        if (command.limits.ownsMemory() and command.limits.oomKills() > reaper.oom_kills) return .memory;
        if (reaper.checkDisk(false)) |ending| return ending;
        next_watch = sys.now() + @max(watch_interval_ms, 4 * (sys.now() - now));
    }
}

/// A copy of the gateway's socket, say, would keep that connection open after the shell has closed it. Descriptors up
/// to 4 stay, so that no pipe gets a number that the child's own will take.
fn closeShellDescriptors(reaper: *Reaper) sys.Error!void {
    const command = &reaper.command;
    const workspace = command.workspace;
    var kept = [_]sys.Fd{ reaper.control, command.cwd, command.sandbox.ruleset.fd, workspace.root, command.limits.oom_counter orelse 0, command.devtools orelse 0 } ++ workspace.spools;
    std.sort.insertion(sys.Fd, &kept, {}, std.sort.asc(sys.Fd));
    var from: sys.Fd = 5;
    for (kept) |fd| {
        if (fd > from) try sys.do(.close_range, .{ from, fd - 1, 0 });
        from = @max(from, fd + 1);
    }
    try sys.do(.close_range, .{ from, std.math.maxInt(u32), 0 });
}

fn spawn(reaper: *Reaper) sys.Error!sys.Pid {
    reaper.child_fds[0], reaper.stdin = try sys.pipe();
    try sys.setNonblocking(reaper.stdin.?);
    reaper.feed();
    for (&reaper.streams, reaper.child_fds[1..3]) |*ours, *theirs| {
        ours.*, theirs.* = try sys.pipe();
        try sys.setNonblocking(ours.*.?);
    }
    if (reaper.command.token) |token| {
        reaper.child_fds[3], const writer = try sys.pipe();
        defer sys.close(writer);
        try sys.do(.write, .{ writer, token, token.len });
    }
    if (reaper.command.devtools) |socket| reaper.child_fds[3..5].* = .{ socket, socket };
    defer for (reaper.child_fds[0..4]) |fd| sys.close(fd orelse continue);
    // Until exec the child runs in the reaper's memory while the reaper waits. It shares the descriptor table too, at
    // first, which is how the broker's descriptor gets here.
    const flags = linux.CLONE.VM | linux.CLONE.VFORK | linux.CLONE.FILES | linux.SIG.CHLD;
    return @intCast(try sys.check(linux.clone(childMain, @intFromPtr(&child_stack) + child_stack.len, flags, @intFromPtr(reaper), null, 0, null)));
}

fn childMain(address: usize) callconv(.c) u8 {
    const reaper: *Reaper = @ptrFromInt(address);
    const command = &reaper.command;
    if (reaper.confine()) {
        sys.do(.execve, .{ command.program, command.argv, command.envp }) catch {};
        reaper.verdict.ending = .not_executed;
    } else |_| reaper.verdict.ending = .not_confined;
    reaper.verdict.errno = sys.errno;
    return 127;
}

/// In the child. Any step that fails is the end of it.
fn confine(reaper: *Reaper) sys.Error!void {
    const command = &reaper.command;
    try sys.do(.setsid, .{});
    try sys.do(.fchdir, .{command.cwd});
    try command.limits.impose();
    reaper.listener = try command.sandbox.enter();
    const unshare_table = 2;
    const close_on_exec = 4;
    try sys.do(.close_range, .{ 3, std.math.maxInt(u32), unshare_table | close_on_exec });
    for (reaper.child_fds, 0..) |fd, number| try sys.do(.dup3, .{ fd orelse continue, number, 0 });
    try sys.do(.rt_sigprocmask, .{ linux.SIG.SETMASK, &@as(u64, 0), null, 8 });
}

/// Writes as much of the input as the pipe takes, and closes it after the last byte.
fn feed(reaper: *Reaper) void {
    const rest = &reaper.command.stdin;
    if (rest.len > 0) {
        const written = sys.call(.write, .{ reaper.stdin.?, rest.*, rest.len }) catch if (sys.errno == .AGAIN) 0 else rest.len;
        rest.* = rest.*[written..];
    }
    if (rest.len > 0) return;
    sys.close(reaper.stdin.?);
    reaper.stdin = null;
}

/// Moves one read of stdout or stderr to its spool.
fn spool(reaper: *Reaper, stream: usize) ?Ending {
    const sizes = &reaper.verdict.output_bytes;
    const bytes = sys.read(reaper.streams[stream].?, &buffer) catch if (sys.errno == .AGAIN and !tree.isEmpty()) return null else "";
    if (bytes.len == 0) {
        sys.close(reaper.streams[stream].?);
        reaper.streams[stream] = null;
        return null;
    }
    const kept = bytes[0..@min(bytes.len, reaper.command.max_output_bytes - sizes[0] - sizes[1])];
    sys.writeAt(reaper.command.workspace.spools[stream], kept, sizes[stream]) catch return .disk;
    sizes[stream] += kept.len;
    return if (kept.len < bytes.len and reaper.command.devtools == null) .output_limit else null;
}

/// Collects the dead. Returns whether `first` is among them, leaving the others to be counted.
fn reap(reaper: *Reaper, first: sys.Pid) bool {
    var status: u32 = 0;
    while (true) {
        const pid = sys.handle(.wait4, .{ -1, &status, linux.W.NOHANG | tree.wait_all, null }) catch 0;
        if (pid == 0) return false;
        if (pid != first) continue;
        reaper.verdict.status = status;
        return true;
    }
}

fn crowded(reaper: *Reaper, already_reaped: u64) bool {
    const limit = reaper.command.limits.processes;
    return tree.count(limit + 1) + already_reaped > limit;
}

/// A command may start in a workspace that is over its limit, so that it can clean up, but may not add to it. One that
/// has `failed` with the workspace just full has met the limit on file size.
fn checkDisk(reaper: *Reaper, failed: bool) ?Ending {
    const workspace = reaper.command.workspace;
    const limit = reaper.command.limits.workspace_bytes orelse return null;
    const usage = Limits.measure(workspace.*);
    reaper.verdict.workspace_used = usage.bytes;
    if (usage.hidden) return .depth;
    const spooled = reaper.verdict.output_bytes[0] + reaper.verdict.output_bytes[1];
    const grew = usage.bytes > workspace.used;
    return if (spooled > limit or (grew and usage.bytes + spooled + @intFromBool(failed) > limit)) .disk else null;
}
