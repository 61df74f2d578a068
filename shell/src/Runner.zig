//! The shell in a pod: it keeps a link to the gateway, and does what the gateway's frames ask of its one run.
//! docs/channel.md is the protocol.
const Runner = @This();
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const artifact_write = @import("artifact_write.zig");
const capability = @import("capability.zig");
const delivery = @import("delivery.zig");
const envelope = @import("envelope.zig");
const frame = @import("frame.zig");
const intake = @import("intake.zig");
const message = @import("message.zig");
const Limits = @import("Limits.zig");
const Link = @import("Link.zig");
const Registration = @import("Registration.zig");
const Result = @import("Result.zig");
const Run = @import("Run.zig");
const Sandbox = @import("Sandbox.zig");
const Streams = @import("Streams.zig");

registration: Registration,
/// For one frame.
scratch: std.heap.ArenaAllocator = .init(std.heap.page_allocator),
link: Link = undefined,
streams: Streams = .{},

run: ?Run = null,
/// Why the claim or an input failed.
setback: ?message.Refusal = null,
ready: bool = false,
/// The highest number accepted.
sequence: u32 = 0,
/// The gateway waits on this link for the result of `sequence`.
awaited: bool = false,
/// Content may follow that belongs to a refused capability.
discarding: bool = false,
/// The gateway knows this runner on the current link.
in_touch: bool = false,

const reconnect_for_ms = 10 * std.time.ms_per_min;

pub fn main(limits: Limits, max_landlock_abi: u32, setup: *Result) Result.Error!noreturn {
    var runner: Runner = .{ .registration = .{
        .pod = try .read(setup),
        .limits = limits,
        .max_landlock_abi = max_landlock_abi,
        .booted_at_ms = std.time.milliTimestamp(),
        .arena = setup.arena,
    } };
    runner.registration.limits.own_uid = !runner.registration.pod.shared_uid;
    var lost_at = sys.now();
    var failures: u6 = 0;
    while (true) {
        const err = runner.converse(failures);
        runner.streams.drop();
        runner.awaited = false;
        runner.discarding = false;
        if (runner.in_touch) {
            lost_at = sys.now();
            failures = 0;
        }
        runner.in_touch = false;
        if (failures % 16 == 0) std.log.warn("no link to the gateway at {f}: {t}", .{ runner.registration.pod.gateway, err });
        failures = if (failures == 63) 16 else failures + 1;
        const registered = runner.registration.secret != null;
        if (registered and sys.now() - lost_at > reconnect_for_ms) std.process.fatal("the gateway has been gone for ten minutes", .{});
        sys.sleep(if (!registered and failures < 8) 25 else std.crypto.random.intRangeAtMost(u64, 100, 500));
    }
}

/// One connection, from dialling to its end.
fn converse(runner: *Runner, failures: u64) anyerror {
    const pod = runner.registration.pod;
    const socket = try Link.dial(pod.gateway);
    defer sys.close(socket);
    // A new pod's first packets may be dropped, and the kernel would wait a second to send another.
    if (!Link.connected(socket, sys.now() + @min(100 * (failures + 1), 3000))) return error.NotConnected;
    var scratch = runner.fresh();
    if (runner.registration.secret) |secret| {
        try runner.link.handshake(socket, pod.gateway_name, pod.ca);
        const answer = try runner.link.ask(.{ .type = "resume", .protocol = message.protocol, .secret = secret, .ready = runner.ready, .sequence = runner.sequence }, &scratch);
        if (answer.type != .resumed) return error.UnexpectedMessage;
    } else {
        try runner.registration.register(&runner.link, socket, &scratch);
    }
    runner.in_touch = true;
    while (true) try runner.step();
}

fn fresh(runner: *Runner) Result {
    _ = runner.scratch.reset(.{ .retain_with_limit = 256 * 1024 });
    return .{ .arena = runner.scratch.allocator() };
}

fn runningJob(runner: *Runner) ?sys.Fd {
    const run = &(runner.run orelse return null);
    return if (run.job) |job| job.control else null;
}

/// Waits for something to happen and deals with it. With nothing running, only the gateway can wake the shell.
fn step(runner: *Runner) !void {
    try runner.link.flush();
    const pending = runner.link.pending();
    const deadline = if (runner.run) |*run| run.deadline() else null;
    var fds: extern struct { link: linux.pollfd, job: linux.pollfd, streams: Streams.PollFds } = .{
        .link = sys.readable(runner.link.socket),
        .job = sys.readable(runner.runningJob()),
        .streams = runner.streams.pollFds(runner.awaited),
    };
    try sys.poll(std.mem.bytesAsSlice(linux.pollfd, std.mem.asBytes(&fds)), if (pending) 0 else deadline);

    try runner.streams.serve(&fds.streams, &runner.link);
    if (fds.job.revents != 0 or sys.now() >= deadline orelse std.math.maxInt(u64)) {
        runner.run.?.finish(null);
        try runner.conclude();
    }
    if (!pending and fds.link.revents == 0) return;
    var scratch = runner.fresh();
    const received = try runner.link.receiveReady(scratch.arena) orelse return;
    if (received.kind == .message or received.kind == .operation) runner.discarding = false;
    switch (received.kind) {
        .message => try runner.obey(try .open(received.payload, &scratch)),
        .operation => try runner.operate(received, &scratch),
        .content => if (!runner.discarding) return error.UnexpectedFrame,
        else => try runner.streams.receive(received, &runner.link),
    }
}

fn obey(runner: *Runner, received: message.Message) !void {
    const kind = received.type;
    const fields = received.fields;
    const preparing = kind == .claim or kind == .input or kind == .start;
    if (preparing and (runner.ready or (kind != .claim and runner.run == null and runner.setback == null))) return error.UnexpectedMessage;
    switch (kind) {
        .manifest => runner.registration.scheduleRefresh(fields),
        .claim => {
            var setup: Result = .{ .arena = runner.registration.arena };
            runner.setback = null;
            runner.claim(try fields.required("runId"), try fields.strings("sandboxModes"), &setup) catch |err| {
                runner.setback = .of(&setup, err);
            };
        },
        .input => try runner.input(try fields.required("path"), try fields.count("size") orelse 0, fields.result),
        .start => {
            runner.ready = runner.setback == null;
            try runner.link.sendMessage(.{ .type = "ready", .refresh = runner.registration.refresh.ask(sys.now()), .refusal = runner.setback });
        },
        .deliver => if (runner.sequence > 0) {
            runner.awaited = true;
            if (runner.runningJob() == null) try runner.conclude();
        },
        .abort => if (runner.runningJob() != null) {
            try runner.run.?.abort(try fields.required("reason"), try fields.data("message") orelse "");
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
    const registration = &runner.registration;
    const served = registration.served orelse return setup.refuse(.sandbox_unavailable, "the shell reported that it can't serve this manifest", .{});
    const modes = try served.manifest.modes(named_modes, setup);
    var plan = served.plan;
    plan.mode = modes.files;
    const run_id = try setup.arena.dupe(u8, id);
    const sandbox: Sandbox = try .prepare(plan, setup);
    runner.run = .{
        .id = run_id,
        .manifest = served.manifest,
        .modes = modes,
        .limits = registration.limits,
        .workspace = &registration.workspace.?,
        .plan = plan,
        .sandbox = sandbox,
    };
}

fn input(runner: *Runner, path: []const u8, size: u64, result: *Result) !void {
    if (runner.setback != null) return intake.store(&runner.link, &runner.streams, error.Refused, size, null, result);
    const run = &runner.run.?;
    try intake.store(&runner.link, &runner.streams, intake.beginInput(run.workspace, run.limits, path, size, result), size, null, result);
    const report = result.report;
    if (report.status != .ok) runner.setback = .{ .reason = report.reason.?, .message = try runner.registration.arena.dupe(u8, report.message.?) };
}

fn operate(runner: *Runner, received: frame.Frame, scratch: *Result) !void {
    if (!runner.ready) return error.UnexpectedFrame;
    const run = &runner.run.?;
    const bytes = capability.verify(runner.registration.pod.capability_key, run.id.?, runner.sequence, received, scratch) catch |err| {
        var named: Result = .{ .arena = scratch.arena };
        _ = envelope.open(received.payload[frame.signature_size..], &named) catch {};
        scratch.settle(err);
        scratch.report.id = named.report.id;
        scratch.report.op = named.report.op;
        runner.discarding = true;
        return delivery.sendResult(&runner.link, received.stream, scratch.report, .{}, false);
    };
    if (run.job != null) return error.UnexpectedFrame;

    const result = run.begin();
    // Should the link break before the content is in, nothing is kept under the last number any more.
    errdefer if (runner.sequence != received.stream) result.settle(result.refuse(.outcome_unknown, "the result was acknowledged and let go", .{}));
    if (parse(bytes, run)) |operation| {
        if (operation == .artifact_write and operation.artifact_write.content == .ref) {
            const write = operation.artifact_write;
            try intake.store(&runner.link, &runner.streams, artifact_write.begin(run, write, result), write.size, write.content.ref, result);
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

fn parse(bytes: []const u8, run: *Run) Result.Error!envelope.Operation {
    return envelope.parse(try envelope.open(bytes, &run.result), .gateway, run.manifest);
}

fn perform(runner: *Runner, operation: envelope.Operation) Result.Error!void {
    const run = &runner.run.?;
    switch (operation) {
        .browser_step => |launch| try runner.streams.startBrowser(run, runner.registration.served.?.browser.?, launch, &run.result),
        .exec_argv => |exec| try run.perform(operation, if (exec.network != .off) try runner.streams.command.open() else null),
        else => try run.perform(operation, null),
    }
}

/// The operation is over: closes its port and, if the gateway is waiting, delivers.
fn conclude(runner: *Runner) !void {
    const run = &runner.run.?;
    defer run.bury();
    runner.streams.command.closePort();
    try runner.streams.command.resetAll(&runner.link);
    if (!runner.awaited) return;
    runner.awaited = false;
    try delivery.send(&runner.link, run, runner.sequence, runner.registration.refresh.ask(sys.now()));
}
