//! exec_argv: one allowed program with its arguments, confined. This is the shell's side; Reaper.zig is the other.
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const envelope = @import("envelope.zig");
const tree = @import("tree.zig");
const walk = @import("walk.zig");
const Profile = @import("Profile.zig");
const Reaper = @import("Reaper.zig");
const Result = @import("Result.zig");
const Run = @import("Run.zig");
const Sandbox = @import("Sandbox.zig");

const token_max = 2048;

/// A command that is running.
pub const Job = struct {
    exec: envelope.Exec,
    reaper: sys.Pid,
    /// Readable when the command has ended.
    control: sys.Fd,
    oom_kills: u64,

    /// Asks for the command to be ended. `finish` must still follow.
    pub fn stop(job: Job) void {
        _ = linux.shutdown(job.control, linux.SHUT.WR);
    }

    /// Waits for the command, or until `deadline`. Afterwards none of its processes is left.
    pub fn finish(job: Job, run: *Run, deadline: u64, result: *Result) Result.Error!void {
        defer sys.close(job.control);
        var fds = [_]linux.pollfd{sys.readable(job.control)};
        sys.poll(&fds, deadline) catch {};
        var verdict: Reaper.Verdict = undefined;
        const received = sys.call(.recvfrom, .{ job.control, &verdict, @sizeOf(Reaper.Verdict), linux.MSG.DONTWAIT }) catch 0;
        if (received == @sizeOf(Reaper.Verdict)) {
            run.finished_reaper = job.reaper;
            run.workspace.used = verdict.workspace_used;
        } else {
            // The reaper is stuck or was killed. The shell is a subreaper too, so what is left is now its own.
            tree.end();
            verdict = .{ .ending = if (fds[0].revents == 0) .timeout else .stopped, .ended_at = sys.now() };
            for (&verdict.output_bytes, run.workspace.spools) |*size, spool| size.* = @intCast((try sys.stat(spool)).size);
        }
        run.ended_at = verdict.ended_at;
        return job.judge(run, verdict, result);
    }

    fn judge(job: Job, run: *Run, verdict: Reaper.Verdict, result: *Result) Result.Error!void {
        const exec = job.exec;
        const limits = run.limits;
        if (verdict.ending == .not_confined or verdict.ending == .not_executed) {
            sys.errno = verdict.errno;
            return notStarted(exec.argv[0], verdict.ending == .not_executed, result);
        }
        const signal: u8 = if (linux.W.IFSIGNALED(verdict.status)) @intCast(linux.W.TERMSIG(verdict.status)) else 0;
        const code = if (signal != 0) 128 + signal else linux.W.EXITSTATUS(verdict.status);
        result.report.exitCode = code;
        result.report.truncated = verdict.ending == .output_limit;
        result.stdout = .{ .fd = run.workspace.spools[0], .size = verdict.output_bytes[0] };
        result.stderr = .{ .fd = run.workspace.spools[1], .size = verdict.output_bytes[1] };

        var ending = verdict.ending;
        if (ending == .exited and signal == linux.SIG.XFSZ and limits.workspace_bytes != null) ending = .disk;
        // In a cgroup that others share, a kill may have been theirs.
        if ((ending == .exited or ending == .stopped) and (limits.exclusive or code != 0) and limits.oomKills() > job.oom_kills) ending = .memory;
        return switch (ending) {
            .exited => if (signal != 0)
                result.refuse(.exit_nonzero, "{s} was killed by signal {d}", .{ exec.argv[0], signal })
            else if (code != 0)
                result.refuse(.exit_nonzero, "{s} exited with code {d}", .{ exec.argv[0], code }),
            .timeout => result.refuse(.timeout, "{s} was still running after {d} ms, so its processes were ended", .{ exec.argv[0], exec.timeout_ms }),
            .output_limit => result.refuse(.output_limit_exceeded, "stdout and stderr passed {d} bytes; write large results to outputs/", .{exec.max_output_bytes}),
            .processes => result.refuse(.process_limit_exceeded, "the command had more than {d} processes and threads at once", .{limits.processes}),
            .memory => result.refuse(.out_of_memory, "the kernel killed a process of the command when memory ran out", .{}),
            .disk => if (limits.workspace_bytes) |bytes| result.refuse(.workspace_full, "the command filled the workspace, which may hold {d} bytes", .{bytes}) else sys.fail(.NOSPC),
            .depth => result.refuse(.workspace_full, "the workspace can't be measured: its folders nest deeper than {d} levels or {d} bytes", .{ walk.depth_max, sys.path_max }),
            .stopped => result.refuse(.outcome_unknown, "the process that supervised the command was killed, so the command was ended", .{}),
            .not_confined, .not_executed => unreachable,
        };
    }
};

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

/// `proxy_port` is where the shell relays connections, if it has a gateway to relay them to.
pub fn start(run: *Run, exec: envelope.Exec, proxy_port: ?u16, result: *Result) Result.Error!Job {
    const arena = result.arena;
    const program = try locate(run, exec.argv[0], result);
    var networked: ?Sandbox = null;
    defer if (networked) |*sandbox| sandbox.close();
    if (exec.network != .off) {
        try checkNetwork(run, exec, proxy_port, result);
        var plan = run.plan;
        plan.proxy_port = proxy_port;
        networked = try .prepare(plan, result);
    }
    const cwd = try run.workspace.resolve(exec.cwd, .{ .PATH = true, .DIRECTORY = true }, result);
    defer sys.close(cwd);
    const command: Reaper.Command = .{
        .program = program,
        .argv = try terminated(arena, exec.argv),
        .envp = try terminated(arena, try environment(run, exec, proxy_port, arena)),
        .cwd = cwd,
        .stdin = exec.stdin,
        .token = if (networked != null) exec.proxy_token else null,
        .timeout_ms = exec.timeout_ms,
        .max_output_bytes = exec.max_output_bytes,
        .oom_kills = run.limits.oomKills(),
        .sandbox = if (networked) |*sandbox| sandbox else &run.sandbox,
        .workspace = run.workspace,
        .limits = &run.limits,
    };
    run.outputs.outwaitClock();

    var control: [2]sys.Fd = undefined;
    try sys.do(.socketpair, .{ linux.AF.UNIX, linux.SOCK.SEQPACKET | linux.SOCK.CLOEXEC, 0, &control });
    defer sys.close(control[1]);
    errdefer sys.close(control[0]);
    run.limits.volunteerForOom(true);
    defer run.limits.volunteerForOom(false);
    const reaper = sys.fork() catch return notStarted(exec.argv[0], false, result);
    if (reaper == 0) Reaper.main(command, control[1]);
    return .{ .exec = exec, .reaper = reaper, .control = control[0], .oom_kills = command.oom_kills };
}

/// The name is looked up in the profile, never on a PATH or in the workspace.
fn locate(run: *Run, given: []const u8, result: *Result) Result.Error![:0]const u8 {
    const profile = run.plan.profile;
    const name = if (std.mem.startsWith(u8, given, Profile.bin ++ "/")) given[Profile.bin.len + 1 ..] else given;
    if (profile.programs.get(name)) |path| return path;
    if (run.modes.files == .@"danger-full-access") {
        if (std.mem.indexOfScalar(u8, given, '/') != null) return result.arena.dupeZ(u8, given);
        var folders = std.mem.tokenizeScalar(u8, profile.search_path, ':');
        while (folders.next()) |folder| {
            const path = try std.fs.path.joinZ(result.arena, &.{ folder, given });
            sys.do(.faccessat, .{ sys.cwd, path, linux.X_OK }) catch continue;
            return path;
        }
        return result.refuse(.not_found, "there is no program {s} in {s}", .{ given, profile.search_path });
    }
    const allowed = try std.mem.join(result.arena, ", ", profile.programs.keys());
    return result.refuse(.executable_not_allowed, "argv[0] must be one of the manifest's allowedExecutables ({s}), not \"{s}\"", .{ allowed, given });
}

fn checkNetwork(run: *Run, exec: envelope.Exec, proxy_port: ?u16, result: *Result) Result.Error!void {
    if (run.modes.network == .@"network-off") return result.refuse(.network_not_allowed, "the run's mode is network-off, so args.network must be \"off\"", .{});
    if (@intFromEnum(exec.network) > @intFromEnum(run.manifest.network)) {
        return result.refuse(.network_not_allowed, "args.network is {t}, beyond the manifest's networkPolicy ({t})", .{ exec.network, run.manifest.network });
    }
    if (proxy_port == null) return result.refuse(.network_not_allowed, "all network goes through the gateway, and the standalone shell has none", .{});
    const token = exec.proxy_token orelse "";
    if (token.len == 0 or token.len > token_max) return result.refuse(.invalid_request, "a command with network needs a proxyToken of 1 to {d} bytes", .{token_max});
}

/// Built from nothing: no variable of the shell's reaches a child.
fn environment(run: *Run, exec: envelope.Exec, proxy_port: ?u16, arena: std.mem.Allocator) error{OutOfMemory}![]const []const u8 {
    const print = std.fmt.allocPrint;
    var variables: std.ArrayList([]const u8) = .empty;
    try variables.appendSlice(arena, &.{
        try print(arena, "PATH={s}", .{run.plan.profile.search_path}),
        "HOME=" ++ Profile.home,
        try print(arena, "TMPDIR={s}/tmp", .{run.workspace.path}),
        try print(arena, "RUN_ID={s}", .{run.id orelse exec.run_id orelse "standalone"}),
        "LANG=C.UTF-8",
    });
    if (exec.network == .off) return variables.items;
    try variables.append(arena, try print(arena, "PADDOCK_PROXY=http://127.0.0.1:{d}", .{proxy_port.?}));
    if (exec.network == .@"proxy-only") return variables.items;
    for ([_][]const u8{ "HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy" }) |name| {
        try variables.append(arena, try print(arena, "{s}=http://paddock:{s}@127.0.0.1:{d}", .{ name, exec.proxy_token.?, proxy_port.? }));
    }
    return variables.items;
}

fn terminated(arena: std.mem.Allocator, strings: []const []const u8) error{OutOfMemory}![*:null]const ?[*:0]const u8 {
    const pointers = try arena.allocSentinel(?[*:0]const u8, strings.len, null);
    for (pointers, strings) |*pointer, string| pointer.* = try arena.dupeZ(u8, string);
    return pointers;
}
