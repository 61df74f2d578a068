//! The outcome of one operation. Any step that can refuse takes one, and leaves its reason there.
const Result = @This();
const std = @import("std");
const sys = @import("sys.zig");
const Slice = @import("Slice.zig");

/// Holds everything that lives as long as the result.
arena: std.mem.Allocator,
report: Report = .{},
/// Bytes that go with the report. The descriptors belong to the `Run`.
stdout: ?Slice = null,
stderr: ?Slice = null,
content: ?Slice = null,

pub const Error = error{ Refused, OutOfMemory } || sys.Error;

/// The fields of the JSON result. Those that are null are left out.
pub const Report = struct {
    id: ?[]const u8 = null,
    op: ?[]const u8 = null,
    status: Status = .ok,
    reason: ?[]const u8 = null,
    message: ?[]const u8 = null,
    durationMs: u64 = 0,
    exitCode: ?u8 = null,
    size: ?u64 = null,
    hash: ?[]const u8 = null,
    fileSize: ?u64 = null,
    entries: ?[]const Entry = null,
    truncated: ?bool = null,
    stream: ?u32 = null,
};

pub const Entry = struct { path: []const u8, type: enum { file, directory, symlink, other }, size: u64 };

pub const Status = enum { ok, failed, denied };

pub const Reason = enum {
    unknown_op,
    invalid_request,
    op_not_allowed,
    path_outside_workspace,
    path_not_writable,
    executable_not_allowed,
    network_not_allowed,
    capability_invalid,
    too_large,
    manifest_exceeds_runner,
    sandbox_mode_not_allowed,
    sandbox_unavailable,
    // From here on the operation was attempted, so it failed rather than was denied.
    exit_nonzero,
    timeout,
    output_limit_exceeded,
    out_of_memory,
    workspace_full,
    process_limit_exceeded,
    not_found,
    outcome_unknown,

    fn status(reason: Reason) Status {
        return if (@intFromEnum(reason) < @intFromEnum(Reason.exit_nonzero)) .denied else .failed;
    }
};

/// A message quotes what the caller sent, which may be megabytes.
const message_max = 1024;

pub fn refuse(result: *Result, reason: Reason, comptime format: []const u8, args: anytype) error{Refused} {
    var buffer: [message_max]u8 = undefined;
    var message: std.Io.Writer = .fixed(&buffer);
    message.print(format, args) catch {};
    result.report.status = reason.status();
    result.report.reason = @tagName(reason);
    result.report.message = text(result.arena, message.buffered()) catch "the shell ran out of memory";
    return error.Refused;
}

/// Gives a reason to an error that has none yet.
pub fn settle(result: *Result, err: Error) void {
    const refused = switch (err) {
        error.Refused => return,
        error.OutOfMemory => result.refuse(.out_of_memory, "the shell ran out of memory", .{}),
        error.Errno => switch (sys.errno) {
            .NOSPC, .DQUOT, .FBIG => result.refuse(.workspace_full, "the workspace's volume has no room left", .{}),
            .NOMEM => result.refuse(.out_of_memory, "the kernel has no memory left for the runner", .{}),
            else => result.refuse(.sandbox_unavailable, "a system call of the shell failed with E{s}", .{sys.errnoName()}),
        },
    };
    result.settle(refused);
}

/// A copy of `bytes` that JSON can carry: U+FFFD stands for whatever isn't UTF-8.
pub fn text(arena: std.mem.Allocator, bytes: []const u8) error{OutOfMemory}![]const u8 {
    return std.fmt.allocPrint(arena, "{f}", .{std.unicode.fmtUtf8(bytes)});
}
