//! A command or a browser that is running, as the shell sees it. Reaper.zig is the other side.
const Job = @This();
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const tree = @import("tree.zig");
const walk = @import("walk.zig");
const Limits = @import("Limits.zig");
const Reaper = @import("Reaper.zig");
const Result = @import("Result.zig");
const Workspace = @import("Workspace.zig");

/// The program, for messages.
name: []const u8,
reaper: sys.Pid,
/// Readable when the job has ended.
control: sys.Fd,
timeout_ms: u64,
max_output_bytes: u64,
oom_kills: u64,

/// How long a reaper has to end a job that is stopped.
const stop_grace_ms = 500;

pub fn start(name: []const u8, command: Reaper.Command, result: *Result) Result.Error!Job {
    var control: [2]sys.Fd = undefined;
    try sys.do(.socketpair, .{ linux.AF.UNIX, linux.SOCK.SEQPACKET | linux.SOCK.CLOEXEC, 0, &control });
    defer sys.close(control[1]);
    errdefer sys.close(control[0]);
    const oom_kills = command.limits.oomKills();
    command.limits.volunteerForOom(true);
    defer command.limits.volunteerForOom(false);
    const reaper = tree.branch() catch return notStarted(name, false, result);
    if (reaper == 0) Reaper.main(command, control[1], oom_kills);
    return .{
        .name = name,
        .reaper = reaper,
        .control = control[0],
        .timeout_ms = command.timeout_ms,
        .max_output_bytes = command.max_output_bytes,
        .oom_kills = oom_kills,
    };
}

/// Asks for the job to be ended. `finish` must still follow, with the deadline that this returns.
pub fn stop(job: Job) u64 {
    _ = linux.shutdown(job.control, linux.SHUT.WR);
    return sys.now() + stop_grace_ms;
}

/// Waits for the job, or until `deadline`, and puts its outcome in `result`. Afterwards none of its processes is left.
/// Returns when it ended.
pub fn finish(job: Job, workspace: *Workspace, limits: Limits, deadline: u64, result: *Result) u64 {
    defer sys.close(job.control);
    var fds = [_]linux.pollfd{sys.readable(job.control)};
    sys.poll(&fds, deadline) catch {};
    var verdict: Reaper.Verdict = undefined;
    const received = sys.call(.recvfrom, .{ job.control, &verdict, @sizeOf(Reaper.Verdict), linux.MSG.DONTWAIT }) catch 0;
    if (received == @sizeOf(Reaper.Verdict)) {
        workspace.used = verdict.workspace_used;
    } else {
        // The reaper is stuck or was killed. The shell is a subreaper too, so what is left is now its own.
        tree.prune(job.reaper);
        verdict = .{ .ending = if (fds[0].revents == 0) .timeout else .stopped, .ended_at = sys.now() };
        for (&verdict.output_bytes, workspace.spools) |*size, spool| size.* = @intCast((sys.stat(spool) catch continue).size);
    }
    job.judge(workspace.*, limits, verdict, result) catch |err| result.settle(err);
    return verdict.ended_at;
}

fn judge(job: Job, workspace: Workspace, limits: Limits, verdict: Reaper.Verdict, result: *Result) Result.Error!void {
    if (verdict.ending == .not_confined or verdict.ending == .not_executed) {
        sys.errno = verdict.errno;
        return notStarted(job.name, verdict.ending == .not_executed, result);
    }
    const signal: u8 = if (linux.W.IFSIGNALED(verdict.status)) @intCast(linux.W.TERMSIG(verdict.status)) else 0;
    const code = if (signal != 0) 128 + signal else linux.W.EXITSTATUS(verdict.status);
    result.report.exitCode = code;
    result.report.truncated = verdict.ending == .output_limit;
    result.stdout = .{ .fd = workspace.spools[0], .size = verdict.output_bytes[0] };
    result.stderr = .{ .fd = workspace.spools[1], .size = verdict.output_bytes[1] };

    var ending = verdict.ending;
    if (ending == .exited and signal == linux.SIG.XFSZ and limits.workspace_bytes != null) ending = .disk;
    // In a cgroup that others share, a kill may have been theirs.
    if ((ending == .exited or ending == .stopped) and (limits.ownsMemory() or code != 0) and limits.oomKills() > job.oom_kills) ending = .memory;
    return switch (ending) {
        .exited => if (signal != 0)
            result.refuse(.exit_nonzero, "{s} was killed by signal {d}", .{ job.name, signal })
        else if (code != 0)
            result.refuse(.exit_nonzero, "{s} exited with code {d}", .{ job.name, code }),
        .timeout => result.refuse(.timeout, "{s} was still running after {d} ms, so its processes were ended", .{ job.name, job.timeout_ms }),
        .output_limit => result.refuse(.output_limit_exceeded, "stdout and stderr passed {d} bytes; write large results to outputs/", .{job.max_output_bytes}),
        .processes => result.refuse(.process_limit_exceeded, "{s} had more than {d} processes and threads at once", .{ job.name, limits.processes }),
        .memory => result.refuse(.out_of_memory, "the kernel killed a process of {s} when memory ran out", .{job.name}),
        .disk => if (limits.workspace_bytes) |bytes| result.refuse(.workspace_full, "{s} filled the workspace, which may hold {d} bytes", .{ job.name, bytes }) else sys.fail(.NOSPC),
        .depth => result.refuse(.workspace_full, "the workspace can't be measured: its folders nest deeper than {d} levels or {d} bytes", .{ walk.depth_max, sys.path_max }),
        .stopped => result.refuse(.outcome_unknown, "the process that supervised {s} was killed, so it was ended", .{job.name}),
        .not_confined, .not_executed => unreachable,
    };
}

fn notStarted(name: []const u8, confined: bool, result: *Result) error{Refused} {
    return switch (sys.errno) {
        .@"2BIG" => result.refuse(.too_large, "argv is more than the kernel takes (128 KiB an argument); use stdin or a file", .{}),
        .AGAIN => result.refuse(.process_limit_exceeded, "{s} couldn't start: the limit on processes is reached", .{name}),
        .NOMEM => result.refuse(.out_of_memory, "{s} couldn't start: memory ran out", .{name}),
        else => if (!confined)
            result.refuse(.sandbox_unavailable, "{s} was not started, since it couldn't be confined or enter its cwd: E{s}", .{ name, sys.errnoName() })
        else if (sys.errno == .NOENT)
            result.refuse(.not_found, "{s}, or the interpreter that it names, does not exist", .{name})
        else
            result.refuse(.executable_not_allowed, "the kernel won't run {s} (E{s}); a script's interpreter must be allowed too", .{ name, sys.errnoName() }),
    };
}
