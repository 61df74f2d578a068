//! exec_argv: one allowed program with its arguments, confined.
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const envelope = @import("envelope.zig");
const Job = @import("Job.zig");
const Profile = @import("Profile.zig");
const Reaper = @import("Reaper.zig");
const Result = @import("Result.zig");
const Run = @import("Run.zig");
const Sandbox = @import("Sandbox.zig");

const token_max = 2048;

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
    run.outputs.outwaitClock();
    return .start(exec.argv[0], .{
        .program = program,
        .argv = try Reaper.terminated(arena, exec.argv),
        .envp = try Reaper.terminated(arena, try environment(run, exec, proxy_port, arena)),
        .cwd = cwd,
        .stdin = exec.stdin,
        .token = if (networked != null) exec.proxy_token else null,
        .timeout_ms = exec.timeout_ms,
        .max_output_bytes = exec.max_output_bytes,
        .sandbox = if (networked) |*sandbox| sandbox else &run.sandbox,
        .workspace = run.workspace,
        .limits = &run.limits,
    }, result);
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
    try run.checkNetwork(exec.network, result);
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
