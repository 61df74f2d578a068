//! One Chromium, for one session of browser_step. It is confined like any child, but lives across operations, and has a
//! folder of its own instead of the workspace. What it is told over its DevTools pipe is the gateway's business.
const Browser = @This();
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const envelope = @import("envelope.zig");
const tree = @import("tree.zig");
const Job = @import("Job.zig");
const Limits = @import("Limits.zig");
const Link = @import("Link.zig");
const Profile = @import("Profile.zig");
const Reaper = @import("Reaper.zig");
const Relay = @import("Relay.zig");
const Result = @import("Result.zig");
const Run = @import("Run.zig");
const Sandbox = @import("Sandbox.zig");
const Slice = @import("Slice.zig");
const Workspace = @import("Workspace.zig");

memory: std.heap.ArenaAllocator,
session: []const u8,
folder: Workspace,
limits: Limits,
job: Job,
relay: Relay,
/// The stream of the DevTools pipe. The channel knows the browser by this number.
pipe: u32,

/// Its name in the image's profile.
pub const program = "chromium";
pub const count_max = 4;
const volume = "/run/browser";
const log_kept_bytes = 64 * 1024;
const log_reported_bytes = 1024;

pub fn start(run: *Run, profile: Profile, launch: envelope.Launch, result: *Result) Result.Error!Browser {
    try run.checkNetwork(.@"proxy-only", result);
    var memory: std.heap.ArenaAllocator = .init(std.heap.page_allocator);
    errdefer memory.deinit();
    var lasting: Result = .{ .arena = memory.allocator() };
    const session = try lasting.arena.dupe(u8, launch.session);

    // Before Landlock ABI 9, any process that knows the path of a Unix socket can connect to it, and Chromium opens
    // pages for whoever does. No child can list the volume or guess this name.
    const path = try std.fs.path.joinZ(lasting.arena, &.{ volume, &Workspace.scratchName() });
    sys.do(.mkdirat, .{ sys.cwd, path, 0o700 }) catch
        return result.refuse(.sandbox_unavailable, "a browser needs a writable volume at {s}: E{s}", .{ volume, sys.errnoName() });
    errdefer std.fs.cwd().deleteTree(path) catch {};
    var folder: Workspace = try .open(path, result);
    errdefer folder.close();
    folder.path = path;

    var relay: Relay = .{};
    const port = try relay.open();
    errdefer relay.closePort();
    var plan = run.plan;
    plan.profile = profile;
    plan.profile.own_shm = false;
    plan.profile.lists_processes = true;
    plan.workspace = &folder;
    plan.mode = .@"workspace-write";
    plan.proxy_port = port;
    const sandbox: Sandbox = try .prepare(plan, result);
    defer sandbox.close();

    var ends: [2]sys.Fd = undefined;
    try sys.do(.socketpair, .{ linux.AF.UNIX, linux.SOCK.STREAM | linux.SOCK.CLOEXEC, 0, &ends });
    defer sys.close(ends[1]);
    errdefer sys.close(ends[0]);
    try sys.setNonblocking(ends[0]);

    const arena = result.arena;
    const print = std.fmt.allocPrint;
    // Of two flags with one name Chromium takes the later. Its own sandbox needs namespaces, which no child gets.
    const argv = try std.mem.concat(arena, []const u8, &.{ &.{profile.programs.get(program).?}, launch.flags, &.{
        "--headless",
        "--no-sandbox",
        "--disable-dev-shm-usage",
        "--remote-debugging-pipe",
        "--proxy-bypass-list=<-loopback>",
        try print(arena, "--proxy-server=127.0.0.1:{d}", .{port}),
        try print(arena, "--user-data-dir={s}/tmp/profile", .{path}),
    } });
    const job: Job = try .start(program, .{
        .program = profile.programs.get(program).?,
        .argv = try Reaper.terminated(arena, argv),
        .envp = try Reaper.terminated(arena, &.{ try print(arena, "HOME={s}/tmp", .{path}), try print(arena, "TMPDIR={s}/tmp", .{path}), "LANG=C.UTF-8" }),
        .cwd = folder.root,
        .devtools = ends[1],
        .timeout_ms = std.math.maxInt(u53),
        .max_output_bytes = log_kept_bytes,
        .sandbox = &sandbox,
        .workspace = &folder,
        .limits = &run.limits,
    }, result);
    const pipe = relay.adopt(ends[0]);
    return .{ .memory = memory, .session = session, .folder = folder, .limits = run.limits, .job = job, .relay = relay, .pipe = pipe };
}

pub const Ending = enum { by_itself, as_asked };

/// Leaves no process, connection or file of the browser, and then tells the gateway, if there is a link.
pub fn end(browser: *Browser, how: Ending, link: ?*Link) error{WriteFailed}!void {
    defer browser.memory.deinit();
    var result: Result = .{ .arena = browser.memory.allocator() };
    // A dying browser's pipe closes a moment before its reaper learns why.
    var fds = [_]linux.pollfd{sys.readable(browser.job.control)};
    if (how == .by_itself) sys.poll(&fds, sys.now() + 200) catch {};
    _ = browser.job.finish(&browser.folder, browser.limits, browser.job.stop(), &result);
    tree.bury(browser.job.reaper);
    const log = if (how == .by_itself) lastWords(result) catch null else null;
    browser.folder.close();
    std.fs.cwd().deleteTree(browser.folder.path) catch {};
    browser.relay.closePort();
    try browser.relay.resetAll(link);

    const report: Result.Report = if (how == .by_itself) result.report else .{};
    if (link) |open_link| try open_link.sendMessage(.{ .type = "browserEnded", .stream = browser.pipe, .reason = report.reason, .message = report.message, .stderr = log });
}

fn lastWords(result: Result) !?[]const u8 {
    const stderr = result.stderr orelse return null;
    const tail: Slice = .{ .fd = stderr.fd, .offset = stderr.size -| log_reported_bytes, .size = @min(stderr.size, log_reported_bytes) };
    return try Result.text(result.arena, try tail.head(result.arena, tail.size));
}
