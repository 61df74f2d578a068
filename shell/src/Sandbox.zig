//! A child's confinement: prepared once in the shell, then entered by each child between fork and exec.
const Sandbox = @This();
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const landlock = @import("landlock.zig");
const seccomp = @import("seccomp.zig");
const tree = @import("tree.zig");
const Manifest = @import("Manifest.zig");
const Profile = @import("Profile.zig");
const Result = @import("Result.zig");
const Workspace = @import("Workspace.zig");

ruleset: landlock.Ruleset,
filter: seccomp.Filter,
/// The real paths of the folders in which the child may write.
writable: []const []const u8,

pub const Plan = struct {
    abi: u32,
    in_pod: bool,
    profile: Profile,
    workspace: *const Workspace,
    mode: Manifest.FileMode,
    /// The shell's loopback port, for a child with network.
    proxy_port: ?u16 = null,

    fn filterOptions(plan: Plan) seccomp.Options {
        return .{ .abi = plan.abi, .network = plan.proxy_port != null, .shared_machine = !plan.in_pod and plan.mode != .@"danger-full-access" };
    }
};

/// What ordinary programs expect, where it exists. Nothing else of /proc is readable: it tells of other processes.
const common = [_]struct { []const u8, landlock.Access }{
    .{ "/dev/null", .device },
    .{ "/dev/zero", .device },
    .{ "/dev/full", .device },
    .{ "/dev/random", .read },
    .{ "/dev/urandom", .read },
    .{ "/etc/hosts", .read },
    .{ "/proc/cpuinfo", .read },
    .{ "/proc/meminfo", .read },
    .{ "/proc/stat", .read },
    .{ "/sys/devices/system/cpu/online", .read },
    .{ "/sys/devices/system/cpu/possible", .read },
    .{ Profile.bin, .list },
    .{ Profile.home, .list },
};

pub fn prepare(plan: Plan, result: *Result) Result.Error!Sandbox {
    if (plan.abi < landlock.abi_min) {
        return result.refuse(.sandbox_unavailable, "the kernel offers Landlock ABI {d} (0 is none), and ABI {d} is needed: " ++
            "use Linux 5.19 or later with landlock among its security modules", .{ plan.abi, landlock.abi_min });
    }
    if (plan.proxy_port != null and plan.abi < landlock.abi_tcp) {
        return result.refuse(.sandbox_unavailable, "a command with network, or a browser, needs Landlock ABI {d} (Linux 6.7), and the kernel offers {d}", .{ landlock.abi_tcp, plan.abi });
    }
    const ruleset: landlock.Ruleset = try .init(plan.abi);
    errdefer sys.close(ruleset.fd);
    var writable: std.ArrayList([]const u8) = .empty;

    for (plan.profile.execute.items) |path| ruleset.allow(sys.cwd, path, .run) catch return lacks(path, result);
    for (plan.profile.read.items) |path| ruleset.allow(sys.cwd, path, .read) catch return lacks(path, result);
    for (common) |grant| ruleset.allow(sys.cwd, grant[0], grant[1]) catch {};
    if (plan.profile.lists_processes) try ruleset.allow(sys.cwd, "/proc", .list);
    if (plan.profile.own_shm) {
        ruleset.allow(sys.cwd, "/dev/shm", .write) catch {};
        try writable.append(result.arena, "/dev/shm");
    }
    try ruleset.allow(plan.workspace.root, ".", .read);
    for (plan.mode.childFolders()) |name| {
        const folder = plan.workspace.folder(name) catch return lacks(name, result);
        defer sys.close(folder);
        try ruleset.allow(folder, ".", .write);
        try writable.append(result.arena, try std.fs.path.join(result.arena, &.{ plan.workspace.path, name }));
    }
    if (plan.mode == .@"danger-full-access") try if (plan.in_pod) allowAllButToken(ruleset) else ruleset.allow(sys.cwd, "/", .everything);
    if (plan.proxy_port) |port| try ruleset.allowPort(port);

    return .{ .ruleset = ruleset, .filter = seccomp.child(plan.filterOptions()), .writable = writable.items };
}

pub fn close(sandbox: *const Sandbox) void {
    sys.close(sandbox.ruleset.fd);
}

fn lacks(path: []const u8, result: *Result) error{Refused} {
    return result.refuse(.sandbox_unavailable, "the sandbox needs {s}, which can't be opened: E{s}", .{ path, sys.errnoName() });
}

/// Landlock can't make an exception beneath a rule, so each neighbour of /run gets its own.
fn allowAllButToken(ruleset: landlock.Ruleset) sys.Error!void {
    var names: sys.Names = .{ .fd = try sys.open(sys.cwd, "/", .{ .DIRECTORY = true }, .{}) };
    defer sys.close(names.fd);
    try ruleset.allow(names.fd, ".", .list);
    while (try names.next()) |name| {
        const stat = try sys.statAt(names.fd, name, linux.AT.SYMLINK_NOFOLLOW);
        if (!linux.S.ISLNK(stat.mode) and !std.mem.eql(u8, name, "run")) try ruleset.allow(names.fd, name, .everything);
    }
}

/// Confines the calling process for good, in the order that the kernel needs. Returns the broker's descriptor, if any.
pub fn enter(sandbox: *const Sandbox) sys.Error!?sys.Fd {
    std.debug.assert(shell_confined);
    // With no capability left and no new privileges, exec gives none back, even to root.
    const version_3 = 0x20080522;
    try sys.do(.capset, .{ &[2]u32{ version_3, 0 }, &@as([6]u32, @splat(0)) });
    try sandbox.ruleset.enforce();
    return sandbox.filter.install();
}

var shell_confined = false;

/// The part that every child inherits.
fn confineShell(plan: Plan) sys.Error!void {
    if (shell_confined) return;
    try sys.do(.prctl, .{ @intFromEnum(linux.PR.SET_NO_NEW_PRIVS), 1 });
    _ = try seccomp.common(plan.filterOptions()).install();
    shell_confined = true;
}

/// Must come before any child. Confines the shell itself, then shows that each layer works here by having a confined
/// process try what the layer must stop.
pub fn establish(plan: Plan, result: *Result) Result.Error!void {
    if (!tree.visible()) return result.refuse(.sandbox_unavailable, "/proc doesn't list a process's children (CONFIG_PROC_CHILDREN), so they couldn't all be ended", .{});
    confineShell(plan) catch return result.refuse(.sandbox_unavailable, "the kernel refused a seccomp filter: E{s}", .{sys.errnoName()});
    var strictest = plan;
    strictest.mode = .@"read-only";
    const sandbox = try prepare(strictest, result);
    defer sandbox.close();

    const Finding = enum(u8) { holds = 0, no_landlock = 200, no_seccomp = 201, _ };
    const pid = try sys.fork();
    if (pid == 0) {
        _ = sandbox.enter() catch linux.exit_group(@intFromEnum(sys.errno));
        if (linux.E.init(linux.openat(sys.cwd, "/proc/self/status", .{}, 0)) != .ACCES) linux.exit_group(@intFromEnum(Finding.no_landlock));
        if (linux.E.init(linux.socket(linux.AF.INET, linux.SOCK.DGRAM, 0)) != .ACCES) linux.exit_group(@intFromEnum(Finding.no_seccomp));
        linux.exit_group(0);
    }
    const status = try sys.wait(pid);
    if (!linux.W.IFEXITED(status)) return result.refuse(.sandbox_unavailable, "a process that tried to confine itself was killed by signal {d}", .{linux.W.TERMSIG(status)});
    switch (@as(Finding, @enumFromInt(linux.W.EXITSTATUS(status)))) {
        .holds => {},
        .no_landlock => return result.refuse(.sandbox_unavailable, "Landlock accepted a ruleset but didn't enforce it", .{}),
        .no_seccomp => return result.refuse(.sandbox_unavailable, "seccomp accepted a filter but didn't enforce it", .{}),
        _ => {
            sys.errno = @enumFromInt(linux.W.EXITSTATUS(status));
            return result.refuse(.sandbox_unavailable, "the kernel refused to apply Landlock or seccomp: E{s}", .{sys.errnoName()});
        },
    }
}
