//! paddock-shell: performs an agent's typed operations under kernel confinement. docs/shell.md has a reading order.
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const standalone = @import("standalone.zig");
const tree = @import("tree.zig");
const Limits = @import("Limits.zig");
const Result = @import("Result.zig");
const Runner = @import("Runner.zig");

pub const std_options: std.Options = .{ .log_level = .info, .logFn = log };

const usage =
    \\Usage: paddock-shell --manifest FILE --workspace DIR [OPTION]...
    \\       paddock-shell --connect [--max-landlock-abi N]
    \\
    \\Reads operations as JSON lines on standard input, performs each under Landlock and
    \\seccomp, and writes one result a line. With --connect it is a runner pod's first
    \\process, and takes its operations from the gateway.
    \\
    \\  --manifest FILE        a RunnerManifest's spec.manifest, as JSON
    \\  --workspace DIR        an existing folder; outputs, tmp and logs are made in it
    \\  --mode MODE            one of the manifest's sandboxModes; once for files and once
    \\                         for the network (default: the strictest listed)
    \\  --workspace-bytes N    the most that the workspace may hold (default: no limit)
    \\  --processes N          the most processes and threads at once (default: 128)
    \\  --max-landlock-abi N   behave as on a kernel that offers no later version
    \\  --version, --help
    \\
;

pub fn main() u8 {
    var memory: std.heap.ArenaAllocator = .init(std.heap.page_allocator);
    var setup: Result = .{ .arena = memory.allocator() };
    return start(&setup) catch |err| {
        setup.settle(err);
        std.log.err("{s}: {s}", .{ setup.report.reason.?, setup.report.message.? });
        return 2;
    };
}

fn start(setup: *Result) Result.Error!u8 {
    const arguments = std.os.argv[@min(1, std.os.argv.len)..];
    const options = try parse(arguments, setup) orelse return 0;
    if (options.connect) {
        // The first process of a pod gets no signal that it has no handler for.
        handle(linux.SIG.TERM, exitAtOnce);
        try Runner.main(try harden(true), options.max_landlock_abi, setup);
    }
    const own_shm = standalone.isolateShm(options.workspace.?);
    return standalone.main(options, own_shm, try harden(false), setup);
}

/// What the shell does to itself before it touches anything untrusted.
fn harden(in_pod: bool) sys.Error!Limits {
    // With 0 to 4 taken, nothing that is opened later can be mistaken for one of a child's descriptors.
    while (try sys.open(sys.cwd, "/", .{ .PATH = true }, .{}) < 4) {}
    // A signal that whoever started the shell ignores would stay ignored in every child.
    for ([_]u8{ linux.SIG.CHLD, linux.SIG.XFSZ, linux.SIG.INT, linux.SIG.QUIT }) |signal| handle(signal, linux.SIG.DFL);
    const limits: Limits = .init(in_pod);
    try sys.do(.prctl, .{ @intFromEnum(linux.PR.SET_DUMPABLE), 0 });
    try tree.becomeSubreaper();
    return limits;
}

fn handle(signal: u8, handler: ?linux.Sigaction.handler_fn) void {
    _ = linux.sigaction(signal, &.{ .handler = .{ .handler = handler }, .mask = linux.sigemptyset(), .flags = 0 }, null);
}

fn exitAtOnce(_: i32) callconv(.c) void {
    linux.exit_group(0);
}

/// Null when there is nothing more to do.
fn parse(arguments: []const [*:0]const u8, setup: *Result) Result.Error!?standalone.Options {
    const Flag = enum { @"--manifest", @"--workspace", @"--mode", @"--workspace-bytes", @"--processes", @"--max-landlock-abi", @"--version", @"--help", @"-h", @"--connect" };
    var options: standalone.Options = .{};
    var standalone_only: ?[]const u8 = null;
    var i: usize = 0;
    while (i < arguments.len) : (i += 1) {
        const argument = std.mem.span(arguments[i]);
        const name = std.mem.sliceTo(argument, '=');
        const flag = std.meta.stringToEnum(Flag, name) orelse return setup.refuse(.invalid_request, "unknown option {s}; see --help", .{name});
        switch (flag) {
            .@"--help", .@"-h" => return print(usage),
            .@"--version" => return print("paddock-shell " ++ @import("build").version ++ "\n"),
            .@"--connect" => {
                options.connect = true;
                continue;
            },
            .@"--max-landlock-abi" => {},
            else => standalone_only = name,
        }
        if (name.len == argument.len) i += 1;
        if (i == arguments.len) return setup.refuse(.invalid_request, "{s} needs a value", .{name});
        const value = if (name.len == argument.len) std.mem.span(arguments[i]) else argument[name.len + 1 ..];
        switch (flag) {
            .@"--manifest" => options.manifest = value,
            .@"--workspace" => options.workspace = value,
            .@"--mode" => try options.modes.append(setup.arena, value),
            .@"--workspace-bytes" => options.workspace_bytes = try number(u53, name, value, setup),
            .@"--processes" => options.processes = try number(u15, name, value, setup),
            else => options.max_landlock_abi = try number(u32, name, value, setup),
        }
    }
    if (options.connect) return if (standalone_only) |name| setup.refuse(.invalid_request, "{s} doesn't go with --connect", .{name}) else options;
    if (options.manifest == null or options.workspace == null) return setup.refuse(.invalid_request, "give --manifest FILE and --workspace DIR; see --help", .{});
    return options;
}

fn number(Int: type, name: []const u8, value: []const u8, setup: *Result) Result.Error!Int {
    return std.fmt.parseInt(Int, value, 10) catch
        setup.refuse(.invalid_request, "{s} takes a whole number up to {d}, not \"{s}\"", .{ name, std.math.maxInt(Int), value });
}

fn print(text: []const u8) ?standalone.Options {
    std.fs.File.stdout().writeAll(text) catch {};
    return null;
}

/// One line on standard error. A control character in what it quotes can't reach a terminal.
fn log(comptime _: std.log.Level, comptime _: @Type(.enum_literal), comptime format: []const u8, args: anytype) void {
    var buffer: [2048]u8 = undefined;
    var line: std.Io.Writer = .fixed(buffer[0 .. buffer.len - 1]);
    line.print("paddock-shell: " ++ format, args) catch {};
    for (line.buffered()) |*c| if (std.ascii.isControl(c.*)) {
        c.* = '?';
    };
    buffer[line.end] = '\n';
    std.fs.File.stderr().writeAll(buffer[0 .. line.end + 1]) catch {};
}

test {
    _ = @import("fuzz.zig");
    _ = @import("path.zig");
    _ = @import("seccomp.zig");
    _ = @import("Hasher.zig");
    _ = @import("Limits.zig");
    _ = @import("Manifest.zig");
    _ = @import("Refresh.zig");
}
