//! One run, and the one path that its operations take, whether they come from the gateway or from standard input.
const Run = @This();
const std = @import("std");
const sys = @import("sys.zig");
const artifact_list = @import("artifact_list.zig");
const artifact_read = @import("artifact_read.zig");
const artifact_write = @import("artifact_write.zig");
const envelope = @import("envelope.zig");
const exec_argv = @import("exec_argv.zig");
const tree = @import("tree.zig");
const Job = @import("Job.zig");
const Limits = @import("Limits.zig");
const Manifest = @import("Manifest.zig");
const Outputs = @import("Outputs.zig");
const Result = @import("Result.zig");
const Sandbox = @import("Sandbox.zig");
const Workspace = @import("Workspace.zig");

/// Null in standalone mode, where each envelope may name one.
id: ?[]const u8,
manifest: Manifest,
modes: Manifest.Modes,
limits: Limits,
workspace: *Workspace,
plan: Sandbox.Plan,
/// For children without network.
sandbox: Sandbox,
outputs: Outputs = .{},

// The latest operation. Its result lives until the next one begins.
memory: std.heap.ArenaAllocator = .init(std.heap.page_allocator),
result: Result = undefined,
job: ?Job = null,
started_at: u64 = 0,
open_file: ?sys.Fd = null,
finished_reaper: ?sys.Pid = null,
spooled: bool = false,

/// How long past its own deadline a reaper is waited for.
const reaper_grace_ms = 2000;

/// Lets go of the last operation, whose outputs count as received, and starts a new result.
pub fn begin(run: *Run) *Result {
    std.debug.assert(run.job == null);
    run.bury();
    if (run.open_file) |file| sys.close(file);
    run.open_file = null;
    if (run.spooled) for (run.workspace.spools) |spool| sys.do(.ftruncate, .{ spool, 0 }) catch {};
    run.spooled = false;
    run.outputs.acknowledge();
    _ = run.memory.reset(.{ .retain_with_limit = 64 * 1024 });
    run.result = .{ .arena = run.memory.allocator() };
    run.started_at = sys.now();
    return &run.result;
}

/// Performs an operation, or for exec_argv starts it and sets `job`.
pub fn perform(run: *Run, operation: envelope.Operation, proxy_port: ?u16) Result.Error!void {
    switch (operation) {
        .artifact_read => |read| try artifact_read.perform(run, read, &run.result),
        .artifact_write => |write| try artifact_write.perform(run, write, &run.result),
        .artifact_list => |list| try artifact_list.perform(run, list, &run.result),
        .exec_argv => |exec| run.job = try exec_argv.start(run, exec, proxy_port, &run.result),
        .browser_step => unreachable, // Only the gateway's envelopes parse to one, and Streams.zig takes those.
    }
}

pub fn checkNetwork(run: *const Run, wanted: Manifest.Network, result: *Result) Result.Error!void {
    if (run.modes.network == .@"network-off") return result.refuse(.network_not_allowed, "this needs network, and the run's mode is network-off", .{});
    if (@intFromEnum(wanted) > @intFromEnum(run.manifest.network)) {
        return result.refuse(.network_not_allowed, "the network {t} is beyond the manifest's networkPolicy ({t})", .{ wanted, run.manifest.network });
    }
}

/// When a running command is ended by the shell, should its reaper have failed to.
pub fn deadline(run: *const Run) ?u64 {
    const job = run.job orelse return null;
    return run.started_at + job.timeout_ms + reaper_grace_ms;
}

/// Completes the result, first waiting for the command if there is one, until `until` at the latest.
pub fn finish(run: *Run, until: ?u64) void {
    const result = &run.result;
    var ended_at = sys.now();
    if (run.job) |job| {
        ended_at = job.finish(run.workspace, run.limits, until orelse run.deadline().?, result);
        run.job = null;
        run.finished_reaper = job.reaper;
        run.spooled = result.stdout == null or result.stdout.?.size + result.stderr.?.size > 0;
    }
    result.report.durationMs = ended_at - run.started_at;
}

/// Ends the running command, which fails with this reason.
pub fn abort(run: *Run, reason: []const u8, message: []const u8) error{OutOfMemory}!void {
    const result = &run.result;
    const kept = .{ try result.arena.dupe(u8, reason), try result.arena.dupe(u8, message) };
    run.finish(run.job.?.stop());
    result.report.status = .failed;
    result.report.reason, result.report.message = kept;
}

/// Hands `sink` the files `first` and those that have changed. A denied operation has changed none.
pub fn collect(run: *Run, first: []const [:0]const u8, sink: anytype) Outputs.Error!Outputs.Skipped {
    if (run.result.report.status == .denied) return .{};
    return run.outputs.collect(run.workspace.*, first, run.limits.artifactBytes(), run.result.arena, sink);
}

/// Waits for the reaper to exit. It has given its verdict, so the answer needn't wait for this.
pub fn bury(run: *Run) void {
    tree.bury(run.finished_reaper orelse return);
    run.finished_reaper = null;
}
