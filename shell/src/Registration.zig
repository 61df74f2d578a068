//! How a pod makes itself known to the gateway: its token, what it makes of the manifest, and whether the canary is
//! out of reach. What it learns on the way, the run is made from.
const Registration = @This();
const std = @import("std");
const sys = @import("sys.zig");
const landlock = @import("landlock.zig");
const message = @import("message.zig");
const Browser = @import("Browser.zig");
const Hasher = @import("Hasher.zig");
const Limits = @import("Limits.zig");
const Link = @import("Link.zig");
const Manifest = @import("Manifest.zig");
const Object = @import("Object.zig");
const Pod = @import("Pod.zig");
const Profile = @import("Profile.zig");
const Refresh = @import("Refresh.zig");
const Result = @import("Result.zig");
const Sandbox = @import("Sandbox.zig");
const Workspace = @import("Workspace.zig");

pod: Pod,
limits: Limits,
max_landlock_abi: u32,
booted_at_ms: i64,
/// For what lasts as long as the process.
arena: std.mem.Allocator,
refresh: Refresh = .{},
workspace: ?Workspace = null,
/// Set once the manifest is known to be one that this image and this kernel can serve.
served: ?struct { manifest: Manifest, plan: Sandbox.Plan, browser: ?Profile } = null,
/// Set once the gateway has accepted the runner.
secret: ?[]const u8 = null,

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
    refusal: ?message.Refusal = null,
};

/// `socket` has just connected to the gateway.
pub fn register(registration: *Registration, link: *Link, socket: sys.Fd, scratch: *Result) !void {
    const pod = registration.pod;
    var canary = try dialCanary(pod);
    defer if (canary) |fd| sys.close(fd);
    try link.handshake(socket, pod.gateway_name, pod.ca);
    const token = try std.fs.cwd().readFileAlloc(scratch.arena, Pod.token_path, 64 * 1024);
    const offer = try link.ask(.{ .type = "hello", .protocol = message.protocol, .token = std.mem.trim(u8, token, " \r\n") }, scratch);
    if (offer.type != .manifest) return error.UnexpectedMessage;
    var report = try registration.load(offer.fields);
    while (true) {
        report.canaryConnected = if (canary) |fd| Link.connected(fd, 0) else false;
        const answer = try link.ask(report, scratch);
        if (answer.type == .registered) {
            registration.secret = try registration.arena.dupe(u8, try answer.fields.required("secret"));
            return;
        }
        if (answer.type != .probe) return error.UnexpectedMessage;
        if (canary) |fd| sys.close(fd);
        canary = null;
        canary = try dialCanary(pod);
        sys.sleep(try answer.fields.count("waitMs") orelse 0);
    }
}

/// Null if the network refuses at once. Any other failure says nothing about the NetworkPolicy.
fn dialCanary(pod: Pod) sys.Error!?sys.Fd {
    return Link.dial(pod.canary) catch |err| switch (sys.errno) {
        .CONNREFUSED, .NETUNREACH, .HOSTUNREACH, .PERM, .ACCES => null,
        else => err,
    };
}

/// Takes a `manifest` message, and says whether the manifest can be served.
fn load(registration: *Registration, offer: Object) !Report {
    const text = try offer.required("manifest");
    registration.scheduleRefresh(offer);
    const given = try offer.child("limits");
    const limits = &registration.limits;
    limits.workspace_bytes = try given.count("workspaceBytes") orelse limits.workspace_bytes;
    limits.processes = try given.count("processes") orelse limits.processes;

    var hasher: Hasher = .{};
    hasher.update(text);
    var report: Report = .{
        .runnerHash = registration.pod.runner_hash,
        .manifestHash = try offer.result.arena.dupe(u8, &hasher.digest()),
        .bootedAtMs = registration.booted_at_ms,
        .landlockAbi = @min(landlock.kernelAbi(), registration.max_landlock_abi),
    };
    var setup: Result = .{ .arena = registration.arena };
    registration.served = null;
    registration.serve(text, &report, &setup) catch |err| {
        report.refusal = .of(&setup, err);
        if (!std.mem.eql(u8, report.refusal.?.reason, "manifest_exceeds_runner")) report.refusal.?.reason = "sandbox_unavailable";
    };
    return report;
}

fn serve(registration: *Registration, text: []const u8, report: *Report, setup: *Result) Result.Error!void {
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

    const profile: Profile = try .select(baked, manifest.operations, manifest.executables);
    const browser: ?Profile = if (Object.contains(manifest.operations, "browser_step")) try .select(baked, &.{}, &.{Browser.program}) else null;
    if (browser != null) registration.limits.jobs = 1 + Browser.count_max;
    if (registration.workspace == null) registration.workspace = try .open(Pod.workspace_path, setup);
    const plan: Sandbox.Plan = .{ .abi = report.landlockAbi, .in_pod = true, .profile = profile, .workspace = &registration.workspace.?, .mode = .@"read-only" };
    try Sandbox.establish(plan, setup);
    registration.served = .{ .manifest = manifest, .plan = plan, .browser = browser };
}

/// A renewed manifest differs in its times alone, so this is all that is taken from one.
pub fn scheduleRefresh(registration: *Registration, offer: Object) void {
    // A time that has passed may be negative.
    const wait = offer.count("refreshInMs") catch 0;
    registration.refresh = .{ .due = if (wait) |milliseconds| sys.now() + milliseconds else null };
}
