//! The shell in a pod: it registers with the gateway, serves one run, and reconnects when the link breaks.
//! docs/channel.md is the protocol.
const Runner = @This();
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const artifact_write = @import("artifact_write.zig");
const capability = @import("capability.zig");
const envelope = @import("envelope.zig");
const frame = @import("frame.zig");
const landlock = @import("landlock.zig");
const path = @import("path.zig");
const Limits = @import("Limits.zig");
const Link = @import("Link.zig");
const Manifest = @import("Manifest.zig");
const Object = @import("Object.zig");
const Outputs = @import("Outputs.zig");
const Pod = @import("Pod.zig");
const Profile = @import("Profile.zig");
const Refresh = @import("Refresh.zig");
const Relay = @import("Relay.zig");
const Result = @import("Result.zig");
const Run = @import("Run.zig");
const Sandbox = @import("Sandbox.zig");
const Slice = @import("Slice.zig");
const Upload = @import("Upload.zig");
const Workspace = @import("Workspace.zig");

pod: Pod,
limits: Limits,
booted_at_ms: i64,
/// For what lasts as long as the process.
arena: std.mem.Allocator,
/// For one frame.
scratch: std.heap.ArenaAllocator = .init(std.heap.page_allocator),
link: Link = undefined,
relay: Relay = .{},
refresh: Refresh = .{},

workspace: ?Workspace = null,
/// Set once the manifest is known to be one that this image and this kernel can serve.
served: ?struct { manifest: Manifest, plan: Sandbox.Plan } = null,
secret: ?[]const u8 = null,
run: ?Run = null,
/// Why the claim or an input failed.
setback: ?Refusal = null,
ready: bool = false,
/// The highest number accepted.
sequence: u32 = 0,
/// The gateway waits on this link for the result of `sequence`.
awaited: bool = false,
/// Content may follow that belongs to a refused capability.
discarding: bool = false,
/// The gateway knows this runner on the current link.
in_touch: bool = false,

const protocol = 1;
const reconnect_for_ms = 10 * std.time.ms_per_min;
/// How long a reaper has to end a command that is aborted.
const abort_grace_ms = 500;

const Refusal = struct {
    reason: []const u8,
    message: []const u8,

    fn of(result: *Result, err: Result.Error) Refusal {
        result.settle(err);
        return .{ .reason = result.report.reason.?, .message = result.report.message.? };
    }
};

const Type = enum { manifest, registered, probe, rejected, resumed, claim, input, start, deliver, abort, shutdown };

pub fn main(limits: Limits, setup: *Result) Result.Error!noreturn {
    var runner: Runner = .{ .pod = try .read(setup), .limits = limits, .booted_at_ms = std.time.milliTimestamp(), .arena = setup.arena };
    var lost_at = sys.now();
    var failures: u6 = 0;
    while (true) {
        const err = runner.converse(failures);
        runner.relay.resetAll(null) catch unreachable;
        runner.awaited = false;
        runner.discarding = false;
        if (runner.in_touch) {
            lost_at = sys.now();
            failures = 0;
        }
        runner.in_touch = false;
        if (failures % 16 == 0) std.log.warn("no link to the gateway at {f}: {t}", .{ runner.pod.gateway, err });
        failures = if (failures == 63) 16 else failures + 1;
        if (runner.secret != null and sys.now() - lost_at > reconnect_for_ms) std.process.fatal("the gateway has been gone for ten minutes", .{});
        sys.sleep(if (runner.secret == null and failures < 8) 25 else std.crypto.random.intRangeAtMost(u64, 100, 500));
    }
}

/// One connection, from dialling to its end.
fn converse(runner: *Runner, failures: u64) anyerror {
    const socket = try Link.dial(runner.pod.gateway);
    defer sys.close(socket);
    // A new pod's first packets may be dropped, and the kernel would wait a second to send another.
    if (!Link.connected(socket, sys.now() + @min(100 * (failures + 1), 3000))) return error.NotConnected;
    if (runner.secret) |secret| {
        try runner.link.handshake(socket, runner.pod.gateway_name, runner.pod.ca);
        try runner.link.sendMessage(.{ .type = "resume", .protocol = protocol, .secret = secret, .ready = runner.ready, .sequence = runner.sequence });
        var result = runner.fresh();
        if ((try runner.expect(&result))[0] != .resumed) return error.UnexpectedMessage;
    } else {
        try runner.register(socket);
    }
    runner.in_touch = true;
    while (true) try runner.step();
}

fn fresh(runner: *Runner) Result {
    _ = runner.scratch.reset(.{ .retain_with_limit = 256 * 1024 });
    return .{ .arena = runner.scratch.allocator() };
}

/// The gateway's answer to what was sent last.
fn expect(runner: *Runner, result: *Result) !struct { Type, Object } {
    try runner.link.flush();
    const received = try runner.link.receive(result.arena);
    return if (received.kind == .message) open(received.payload, result) else error.UnexpectedFrame;
}

/// Reads a message, and acts on those that end the shell. As PID 1, it takes every other process with it.
fn open(payload: []const u8, result: *Result) !struct { Type, Object } {
    const message: Object = try .parse(payload, result);
    const kind = std.meta.stringToEnum(Type, try message.required("type")) orelse return error.UnexpectedMessage;
    if (kind == .shutdown) std.process.exit(0);
    if (kind == .rejected) std.process.fatal("rejected: {s}: {s}", .{ try message.required("reason"), try message.string("message") orelse "" });
    return .{ kind, message };
}

// Registration

fn register(runner: *Runner, socket: sys.Fd) !void {
    var canary = try runner.dialCanary();
    defer if (canary) |fd| sys.close(fd);
    try runner.link.handshake(socket, runner.pod.gateway_name, runner.pod.ca);
    var result = runner.fresh();
    const token = try std.fs.cwd().readFileAlloc(result.arena, Pod.token_path, 64 * 1024);
    try runner.link.sendMessage(.{ .type = "hello", .protocol = protocol, .token = std.mem.trim(u8, token, " \r\n") });
    const first, const offer = try runner.expect(&result);
    if (first != .manifest) return error.UnexpectedMessage;
    var report = try runner.load(offer);
    while (true) {
        report.canaryConnected = if (canary) |fd| Link.connected(fd, 0) else false;
        try runner.link.sendMessage(report);
        const kind, const answer = try runner.expect(&result);
        if (kind == .registered) {
            runner.secret = try runner.arena.dupe(u8, try answer.required("secret"));
            return;
        }
        if (kind != .probe) return error.UnexpectedMessage;
        if (canary) |fd| sys.close(fd);
        canary = null;
        canary = try runner.dialCanary();
        sys.sleep(try answer.count("waitMs") orelse 0);
    }
}

/// Null if the network refuses at once. Any other failure says nothing about the NetworkPolicy.
fn dialCanary(runner: *Runner) sys.Error!?sys.Fd {
    return Link.dial(runner.pod.canary) catch |err| switch (sys.errno) {
        .CONNREFUSED, .NETUNREACH, .HOSTUNREACH, .PERM, .ACCES => null,
        else => err,
    };
}

const Report = struct {
    type: []const u8 = "report",
    runnerHash: []const u8,
    manifestHash: []const u8,
    policyHash: ?[]const u8 = null,
    runnerVersion: ?[]const u8 = null,
    environment: ?[]const u8 = null,
    operations: []const []const u8 = &.{},
    sandboxModes: []const []const u8 = &.{},
    bootedAtMs: i64,
    buildId: ?[]const u8 = null,
    landlockAbi: u32,
    canaryConnected: bool = false,
    refusal: ?Refusal = null,
};

/// Takes a `manifest` message, and says whether the manifest can be served.
fn load(runner: *Runner, message: Object) !Report {
    const text = try message.required("manifest");
    try runner.scheduleRefresh(message);
    const limits = try message.child("limits");
    runner.limits.workspace_bytes = try limits.count("workspaceBytes") orelse runner.limits.workspace_bytes;
    runner.limits.processes = try limits.count("processes") orelse runner.limits.processes;

    var hasher: Slice.Sha256 = .init(.{});
    hasher.update(text);
    var report: Report = .{
        .runnerHash = runner.pod.runner_hash,
        .manifestHash = try message.result.arena.dupe(u8, &Slice.digest(&hasher)),
        .bootedAtMs = runner.booted_at_ms,
        .landlockAbi = landlock.kernelAbi(),
    };
    var setup: Result = .{ .arena = runner.arena };
    runner.served = null;
    runner.serve(text, &report, &setup) catch |err| {
        report.refusal = .of(&setup, err);
        if (!std.mem.eql(u8, report.refusal.?.reason, "manifest_exceeds_runner")) report.refusal.?.reason = "sandbox_unavailable";
    };
    return report;
}

fn serve(runner: *Runner, text: []const u8, report: *Report, setup: *Result) Result.Error!void {
    const manifest: Manifest = try .parse(text, setup);
    report.policyHash = manifest.policy_hash;
    report.runnerVersion = manifest.runner_version;
    report.environment = manifest.environment;
    report.sandboxModes = manifest.sandbox_modes;

    const baked: Object = try .parse(std.fs.cwd().readFileAlloc(setup.arena, Profile.baked_path, 8 << 20) catch |err|
        return setup.refuse(.sandbox_unavailable, "the image's {s} can't be read: {t}", .{ Profile.baked_path, err }), setup);
    report.buildId = try baked.string("buildId");
    var operations: std.ArrayList([]const u8) = .empty;
    const baked_operations = try baked.strings("operations");
    for (manifest.operations) |name| if (Object.contains(baked_operations, name)) try operations.append(setup.arena, name);
    report.operations = operations.items;

    if (runner.workspace == null) runner.workspace = try .open(Pod.workspace_path, setup);
    const plan: Sandbox.Plan = .{
        .abi = report.landlockAbi,
        .in_pod = true,
        .profile = try .select(baked, manifest),
        .workspace = &runner.workspace.?,
        .mode = .@"read-only",
    };
    try Sandbox.establish(plan, setup);
    runner.served = .{ .manifest = manifest, .plan = plan };
}

fn scheduleRefresh(runner: *Runner, message: Object) Result.Error!void {
    // A time that has passed may be negative.
    const wait = message.count("refreshInMs") catch 0;
    runner.refresh = .{ .due = if (wait) |milliseconds| sys.now() + milliseconds else null };
}

// The run

fn runningJob(runner: *Runner) ?sys.Fd {
    const run = &(runner.run orelse return null);
    return if (run.job) |job| job.control else null;
}

/// Waits for something to happen and deals with it. With no command running, only the gateway can wake the shell.
fn step(runner: *Runner) !void {
    try runner.link.flush();
    const pending = runner.link.pending();
    const deadline = if (runner.run) |*run| run.deadline() else null;
    var fds = [_]linux.pollfd{ sys.readable(runner.link.socket), sys.readable(runner.runningJob()) } ++ runner.relay.pollFds(runner.awaited);
    try sys.poll(&fds, if (pending) 0 else deadline);

    try runner.relay.serve(fds[2..], &runner.link);
    if (fds[1].revents != 0 or sys.now() >= deadline orelse std.math.maxInt(u64)) {
        runner.run.?.finish(null);
        try runner.conclude();
    }
    if (!pending and fds[0].revents == 0) return;
    var result = runner.fresh();
    const received = try runner.link.receiveReady(result.arena) orelse return;
    if (received.kind == .message or received.kind == .operation) runner.discarding = false;
    switch (received.kind) {
        .message => try runner.obey(try open(received.payload, &result)),
        .operation => try runner.operate(received, &result),
        .content => if (!runner.discarding) return error.UnexpectedFrame,
        else => try runner.relay.receive(received, &runner.link),
    }
}

fn obey(runner: *Runner, received: struct { Type, Object }) !void {
    const kind, const message = received;
    const preparing = kind == .claim or kind == .input or kind == .start;
    if (preparing and (runner.ready or (kind != .claim and runner.run == null and runner.setback == null))) return error.UnexpectedMessage;
    var setup: Result = .{ .arena = runner.arena };
    switch (kind) {
        // A renewed manifest differs in its times alone, so the run goes on under what it started with.
        .manifest => try runner.scheduleRefresh(message),
        .claim => {
            runner.setback = null;
            runner.claim(try message.required("runId"), try message.strings("sandboxModes"), &setup) catch |err| {
                runner.setback = .of(&setup, err);
            };
        },
        .input => try runner.input(try message.required("path"), try message.count("size") orelse 0, message.result),
        .start => {
            runner.ready = runner.setback == null;
            try runner.link.sendMessage(.{ .type = "ready", .refresh = runner.refresh.ask(sys.now()), .refusal = runner.setback });
        },
        .deliver => if (runner.sequence > 0) {
            runner.awaited = true;
            if (runner.runningJob() == null) try runner.conclude();
        },
        .abort => if (runner.runningJob() != null) {
            const run = &runner.run.?;
            const reason = try run.result.arena.dupe(u8, try message.required("reason"));
            const text = try run.result.arena.dupe(u8, try message.data("message") orelse "");
            run.job.?.stop();
            run.finish(sys.now() + abort_grace_ms);
            run.result.report.status = .failed;
            run.result.report.reason = reason;
            run.result.report.message = text;
            try runner.conclude();
        },
        else => return error.UnexpectedMessage,
    }
}

fn claim(runner: *Runner, id: []const u8, named_modes: []const []const u8, setup: *Result) Result.Error!void {
    if (runner.run) |*earlier| {
        if (!std.mem.eql(u8, earlier.id.?, id)) return setup.refuse(.invalid_request, "this pod is claimed by the run {s}", .{earlier.id.?});
        return;
    }
    const served = runner.served orelse return setup.refuse(.sandbox_unavailable, "the shell reported that it can't serve this manifest", .{});
    const modes = try served.manifest.modes(named_modes, setup);
    var plan = served.plan;
    plan.mode = modes.files;
    const sandbox: Sandbox = try .prepare(plan, setup);
    runner.run = .{
        .id = try setup.arena.dupe(u8, id),
        .manifest = served.manifest,
        .modes = modes,
        .limits = runner.limits,
        .workspace = &runner.workspace.?,
        .plan = plan,
        .sandbox = sandbox,
    };
}

fn input(runner: *Runner, given: []const u8, size: u64, result: *Result) !void {
    if (runner.setback != null) return runner.store(error.Refused, size, null, result);
    try runner.store(runner.beginInput(given, size, result), size, null, result);
    const report = result.report;
    if (report.status != .ok) runner.setback = .{ .reason = report.reason.?, .message = try runner.arena.dupe(u8, report.message.?) };
}

fn beginInput(runner: *Runner, given: []const u8, size: u64, result: *Result) Result.Error!Upload {
    const normal = try path.normalize(given, result);
    for (Workspace.folders) |folder| {
        if (path.within(folder, normal)) return result.refuse(.invalid_request, "inputs are read-only, so {s} can't lie in {s}; put it under inputs/", .{ normal, folder });
    }
    return .begin(&runner.workspace.?, runner.limits, ".", normal, size, result);
}

/// Reads `size` bytes of content into an upload, or past them if it fails. That failure goes in `result`; an error that
/// is returned is the link's.
fn store(runner: *Runner, begun: Result.Error!Upload, size: u64, hash: ?[]const u8, result: *Result) !void {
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
        const received = try runner.link.receive(memory.allocator());
        if (received.kind == .message or received.kind == .operation) return error.UnexpectedFrame;
        if (received.kind != .content) continue; // of a stream that is gone
        if (received.payload.len > left) return error.BadFrame;
        left -= received.payload.len;
        if (upload != null and result.report.status == .ok) upload.?.append(received.payload) catch |err| result.settle(err);
    }
    if (upload != null and result.report.status == .ok) upload.?.commit(hash, result) catch |err| result.settle(err);
}

fn operate(runner: *Runner, received: frame.Frame, scratch: *Result) !void {
    if (!runner.ready) return error.UnexpectedFrame;
    const run = &runner.run.?;
    const bytes = capability.verify(runner.pod.capability_key, run.id.?, runner.sequence, received, scratch) catch |err| {
        var named: Result = .{ .arena = scratch.arena };
        _ = envelope.open(received.payload[frame.signature_size..], &named) catch {};
        scratch.settle(err);
        scratch.report.id = named.report.id;
        scratch.report.op = named.report.op;
        runner.discarding = true;
        return runner.sendResult(received.stream, scratch.report, .{}, false);
    };
    if (run.job != null) return error.UnexpectedFrame;

    const result = run.begin();
    // Should the link break before the content is in, nothing is kept under the last number any more.
    errdefer if (runner.sequence != received.stream) result.settle(result.refuse(.outcome_unknown, "the result was acknowledged and let go", .{}));
    if (envelope.open(bytes, result)) |object| {
        const operation = envelope.parse(object, .gateway, run.manifest);
        const write: ?envelope.Write = if (operation) |known| if (known == .artifact_write) known.artifact_write else null else |_| null;
        if (write != null and write.?.content == .ref) {
            try runner.store(artifact_write.begin(run, write.?, result), write.?.size, write.?.content.ref, result);
        } else {
            runner.perform(operation) catch |err| result.settle(err);
        }
    } else |err| result.settle(err);
    runner.discarding = result.report.status == .denied;
    runner.sequence = received.stream;
    runner.awaited = true;
    if (run.job != null) return;
    run.finish(null);
    try runner.conclude();
}

fn perform(runner: *Runner, parsed: Result.Error!envelope.Operation) Result.Error!void {
    const operation = try parsed;
    const networked = operation == .exec_argv and operation.exec_argv.network != .off;
    try runner.run.?.perform(operation, if (networked) try runner.relay.open() else null);
}

/// The operation is over: closes its port and, if the gateway is waiting, delivers.
fn conclude(runner: *Runner) !void {
    const run = &runner.run.?;
    runner.relay.closePort();
    try runner.relay.resetAll(&runner.link);
    if (runner.awaited) {
        runner.awaited = false;
        inline for (.{ "stdout", "stderr", "content" }) |kind| {
            if (@field(run.result, kind)) |slice| if (slice.size > 0) try runner.output(kind, null, slice);
        }
        const skipped = try run.collect(&.{}, runner);
        try runner.sendResult(runner.sequence, run.result.report, skipped, runner.refresh.ask(sys.now()));
        try runner.link.flush();
    }
    run.bury();
}

fn sendResult(runner: *Runner, sequence: u32, report: Result.Report, skipped: Outputs.Skipped, refresh: bool) !void {
    try runner.link.sendMessage(.{
        .type = "result",
        .sequence = sequence,
        .result = report,
        .skipped = skipped.named.items,
        .skippedCount = skipped.count,
        .refresh = refresh,
    });
}

/// For `Outputs.collect`.
pub fn file(runner: *Runner, name: []const u8, content: Slice) error{WriteFailed}!void {
    return runner.output("file", name, content);
}

fn output(runner: *Runner, kind: []const u8, name: ?[]const u8, content: Slice) error{WriteFailed}!void {
    try runner.link.sendMessage(.{ .type = "output", .kind = kind, .path = name, .size = content.size });
    var rest = content;
    // The size is promised, so a file that can't be read to its end costs the connection.
    while (rest.next() catch return error.WriteFailed) |bytes| try runner.link.send(.content, 0, bytes);
}
