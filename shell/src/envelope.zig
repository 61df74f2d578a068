//! Turns the bytes of an envelope into a typed operation, or refuses them. Nothing here touches the system.
const std = @import("std");
const path = @import("path.zig");
const Manifest = @import("Manifest.zig");
const Object = @import("Object.zig");
const Result = @import("Result.zig");
const Error = Result.Error;

/// The gateway has checked an envelope already, and a newer one may add fields.
pub const Source = enum { gateway, standard_input };

pub const Operation = union(enum) {
    artifact_read: Read,
    artifact_write: Write,
    artifact_list: List,
    exec_argv: Exec,
    browser_step: Launch,
};

pub const Read = struct { path: [:0]const u8, offset: u64, max_bytes: u64 };

pub const Write = struct {
    path: [:0]const u8,
    content: union(enum) { bytes: []const u8, ref: []const u8 },
    size: u64,
    max_bytes: ?u64,
};

pub const List = struct { path: [:0]const u8, recursive: bool };

pub const Exec = struct {
    argv: []const []const u8,
    cwd: [:0]const u8,
    stdin: []const u8,
    network: Manifest.Network,
    timeout_ms: u64,
    max_output_bytes: u64,
    run_id: ?[]const u8,
    proxy_token: ?[]const u8,
};

/// The shell's whole part in a browser_step is to start the session's browser.
pub const Launch = struct { session: []const u8, flags: []const []const u8 };

const name_max = 256;

/// Reads the JSON, and puts `id` and `op` in the result even when the rest is at fault.
pub fn open(bytes: []const u8, result: *Result) Error!Object {
    var root: std.json.Value = .null;
    defer if (root == .object) inline for (.{ "id", "op" }) |name| {
        const value = root.object.get(name) orelse .null;
        if (value == .string and value.string.len <= name_max) @field(result.report, name) = value.string;
    };
    return Object.parseInto(&root, bytes, result);
}

pub fn parse(envelope: Object, source: Source, manifest: Manifest) Error!Operation {
    const result = envelope.result;
    const strict = source == .standard_input;
    if (envelope.get("cmd") != null) {
        return result.refuse(.invalid_request, "\"cmd\" is not accepted: there are no shell strings; use exec_argv with args.argv", .{});
    }
    if (strict) try envelope.only(&.{ "id", "op", "args", "runId", "correlationId", "policyDecisionRef", "createdAt" });
    for ([_][]const u8{ "id", "runId", "correlationId", "policyDecisionRef", "createdAt" }) |name| {
        const value = try envelope.string(name) orelse continue;
        if (strict and value.len > name_max) return envelope.invalid(name, "is longer than {d} bytes", .{name_max});
    }
    const name = try envelope.required("op");
    if (std.mem.eql(u8, name, "http_request") or (strict and std.mem.eql(u8, name, "browser_step"))) {
        return result.refuse(.op_not_allowed, "{s} is the gateway's work, so it needs a cluster; the shell alone can't do it", .{name});
    }
    const kind = std.meta.stringToEnum(std.meta.Tag(Operation), name) orelse return result.refuse(.unknown_op, "there is no operation \"{s}\"", .{name});
    if (!Object.contains(manifest.operations, name)) return result.refuse(.op_not_allowed, "the manifest's allowedOps don't list {s}", .{name});

    const args = try envelope.child("args");
    if (strict) try args.only(switch (kind) {
        .artifact_read => &.{ "path", "maxBytes", "offset" },
        .artifact_write => &.{ "path", "content", "contentBase64", "contentRef", "maxBytes" },
        .artifact_list => &.{ "path", "recursive" },
        .exec_argv => &.{ "argv", "cwd", "stdin", "network", "tools", "timeoutMs", "maxOutputBytes" },
        .browser_step => unreachable,
    });
    return switch (kind) {
        .artifact_read => .{ .artifact_read = .{
            .path = try path.normalize(try args.required("path"), result),
            .offset = try args.count("offset") orelse 0,
            .max_bytes = @min(try args.count("maxBytes") orelse 1 << 20, manifest.max_output_bytes),
        } },
        .artifact_write => .{ .artifact_write = try write(envelope, args) },
        .artifact_list => .{ .artifact_list = .{
            .path = try path.normalize(try args.string("path") orelse ".", result),
            .recursive = try args.flag("recursive"),
        } },
        .exec_argv => .{ .exec_argv = try exec(envelope, args, manifest) },
        .browser_step => .{ .browser_step = .{ .session = try args.required("sessionId"), .flags = try args.strings("flags") } },
    };
}

fn write(envelope: Object, args: Object) Error!Write {
    const result = args.result;
    const given = try args.required("path");
    const normal = try path.normalize(given, result);
    if (given[given.len - 1] == '/') return args.invalid("path", "ends in a slash; name a file", .{});
    const max_bytes = try args.count("maxBytes");
    const plain = try args.data("content");
    const encoded = try args.data("contentBase64");
    const ref = try args.string("contentRef");
    if (@as(u2, @intFromBool(plain != null)) + @intFromBool(encoded != null) + @intFromBool(ref != null) != 1) {
        return result.refuse(.invalid_request, "give exactly one of args.content, args.contentBase64 and args.contentRef", .{});
    }
    if (ref) |hash| return .{ .path = normal, .content = .{ .ref = hash }, .size = try envelope.count("size") orelse 0, .max_bytes = max_bytes };
    const bytes = plain orelse try decodeBase64(result.arena, encoded.?) orelse return args.invalid("contentBase64", "is not valid base64", .{});
    return .{ .path = normal, .content = .{ .bytes = bytes }, .size = bytes.len, .max_bytes = max_bytes };
}

/// Takes wrapped lines, as `base64` writes them, and padding that is left off.
pub fn decodeBase64(arena: std.mem.Allocator, encoded: []const u8) error{OutOfMemory}!?[]const u8 {
    var digits: std.ArrayList(u8) = try .initCapacity(arena, encoded.len);
    for (encoded) |c| if (!std.ascii.isWhitespace(c)) digits.appendAssumeCapacity(c);
    const decoder = if (digits.items.len % 4 == 0) std.base64.standard.Decoder else std.base64.standard_no_pad.Decoder;
    const bytes = try arena.alloc(u8, decoder.calcSizeForSlice(digits.items) catch return null);
    decoder.decode(bytes, digits.items) catch return null;
    return bytes;
}

fn exec(envelope: Object, args: Object, manifest: Manifest) Error!Exec {
    const argv = try args.strings("argv");
    if (argv.len == 0) return args.invalid("argv", "must name a program", .{});
    const timeout_ms = try args.count("timeoutMs") orelse manifest.max_runtime_ms;
    if (timeout_ms == 0) return args.invalid("timeoutMs", "must be at least 1", .{});
    _ = try args.strings("tools");
    return .{
        .argv = argv,
        .cwd = try path.normalize(try args.string("cwd") orelse ".", args.result),
        .stdin = try args.data("stdin") orelse "",
        .network = try .read(args, "network"),
        .timeout_ms = @min(timeout_ms, manifest.max_runtime_ms),
        .max_output_bytes = @min(try args.count("maxOutputBytes") orelse manifest.max_output_bytes, manifest.max_output_bytes),
        .run_id = try envelope.string("runId"),
        .proxy_token = try envelope.string("proxyToken"),
    };
}
