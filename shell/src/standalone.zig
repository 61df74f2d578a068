//! The shell on someone's own machine: envelopes as lines on standard input, results as lines on standard output.
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const envelope = @import("envelope.zig");
const host = @import("host.zig");
const landlock = @import("landlock.zig");
const Limits = @import("Limits.zig");
const Manifest = @import("Manifest.zig");
const Outputs = @import("Outputs.zig");
const Result = @import("Result.zig");
const Run = @import("Run.zig");
const Sandbox = @import("Sandbox.zig");
const Slice = @import("Slice.zig");
const Upload = @import("Upload.zig");
const Workspace = @import("Workspace.zig");

pub const isolateShm = host.isolateShm;

pub const Options = struct {
    connect: bool = false,
    manifest: ?[:0]const u8 = null,
    workspace: ?[:0]const u8 = null,
    modes: std.ArrayList([]const u8) = .empty,
    workspace_bytes: ?u64 = null,
    processes: ?u64 = null,
    max_landlock_abi: u32 = std.math.maxInt(u32),
};

const line_max = 4 << 20;
const inline_max = 64 * 1024;

var input_buffer: [64 * 1024]u8 = @splat(0);
var output_buffer: [64 * 1024]u8 = @splat(0);

/// Returns the exit code: 1 if there is no sandbox, in which case every operation is denied.
pub fn main(options: Options, own_shm: bool, defaults: Limits, setup: *Result) Result.Error!u8 {
    const text = std.fs.cwd().readFileAlloc(setup.arena, options.manifest.?, 1 << 20) catch |err|
        return setup.refuse(.invalid_request, "the manifest {s} can't be read: {t}", .{ options.manifest.?, err });
    const manifest = Manifest.parse(text, setup) catch |err| {
        setup.settle(err);
        return setup.refuse(.invalid_request, "in the manifest {s}: {s}", .{ options.manifest.?, setup.report.message.? });
    };
    const modes = try manifest.modes(options.modes.items, setup);
    var workspace: Workspace = try .open(options.workspace.?, setup);
    var run: Run = .{ .id = null, .manifest = manifest, .modes = modes, .limits = defaults, .workspace = &workspace, .plan = undefined, .sandbox = undefined };
    run.limits.workspace_bytes = options.workspace_bytes;
    run.limits.processes = options.processes orelse defaults.processes;
    if (options.workspace_bytes != null) workspace.used = Limits.measure(workspace).bytes;

    confine(&run, options, own_shm, setup) catch |err| {
        setup.settle(err);
        std.log.err("{s}: {s}", .{ setup.report.reason.?, setup.report.message.? });
    };
    if (modes.files == .@"danger-full-access") std.log.warn("danger-full-access: commands may read, write and run anything that you may", .{});
    serve(&run, setup.report) catch |err| {
        std.log.err("standard input or output failed: {t}", .{err});
        return 1;
    };
    return @intFromBool(setup.report.status != .ok);
}

fn confine(run: *Run, options: Options, own_shm: bool, setup: *Result) Result.Error!void {
    run.plan = .{
        .abi = @min(landlock.kernelAbi(), options.max_landlock_abi),
        .in_pod = false,
        .profile = try host.profile(run.manifest.executables, setup),
        .workspace = run.workspace,
        .mode = run.modes.files,
    };
    run.plan.profile.own_shm = own_shm;
    if (run.modes.files == .@"danger-full-access") run.plan.profile.search_path = std.posix.getenv("PATH") orelse "";
    try Sandbox.establish(run.plan, setup);
    run.sandbox = try .prepare(run.plan, setup);
}

fn serve(run: *Run, setup: Result.Report) !void {
    var input = std.fs.File.stdin().readerStreaming(&input_buffer);
    var output = std.fs.File.stdout().writerStreaming(&output_buffer);
    var number: u64 = 0;
    while (true) {
        // The last operation's memory goes before the wait, so that an idle shell is small.
        const result = run.begin();
        const line = try readLine(&input.interface, result.arena) orelse return;
        if (line == .text and std.mem.trim(u8, line.text, " \t\r").len == 0) continue;
        number += 1;
        run.started_at = sys.now();
        perform(run, line, setup, result) catch |err| result.settle(err);
        run.finish(null);
        if (result.report.id == null) result.report.id = try std.fmt.allocPrint(result.arena, "op-{d}", .{number});
        try answer(run, &output.interface);
    }
}

const Line = union(enum) { text: []const u8, too_long };

/// A line that is too long is read to its end, but not kept.
fn readLine(input: *std.Io.Reader, arena: std.mem.Allocator) !?Line {
    var line: std.Io.Writer.Allocating = .init(arena);
    const complete = if (input.streamDelimiterLimit(&line.writer, '\n', .limited(line_max + 1))) |_| true else |err| switch (err) {
        error.StreamTooLong => false,
        else => |other| return other,
    };
    _ = input.discardDelimiterInclusive('\n') catch |err| switch (err) {
        error.EndOfStream => if (line.written().len == 0) return null,
        else => |other| return other,
    };
    return if (complete) .{ .text = line.written() } else .too_long;
}

fn perform(run: *Run, line: Line, setup: Result.Report, result: *Result) Result.Error!void {
    if (line == .too_long) return result.refuse(.too_large, "the line is too long: the limit is {d} bytes (4 MiB)", .{line_max});
    const object = try envelope.open(line.text, result);
    if (setup.status != .ok) return result.refuse(.sandbox_unavailable, "{s}", .{setup.message.?});
    try run.perform(try envelope.parse(object, .standard_input, run.manifest), null);
}

fn answer(run: *Run, output: *std.Io.Writer) !void {
    const result = &run.result;
    var texts: Texts = .{};
    texts.gather(run) catch |err| result.settle(err);

    var json: std.json.Stringify = .{ .writer = output };
    try json.beginObject();
    try writeFields(&json, result.report);
    try writeFields(&json, .{ .eventType = @as([]const u8, if (result.report.status == .denied) "sandbox.exec.denied" else "sandbox.exec.finished") });
    try writeFields(&json, texts.fields);
    try json.objectField("artifacts");
    try json.beginArray();
    const skipped = try run.collect(texts.saved.items, Artifacts{ .json = &json });
    try json.endArray();
    try writeFields(&json, .{ .skipped = skipped.named.items, .skippedCount = skipped.count });
    try json.endObject();
    try output.writeByte('\n');
    try output.flush();
}

fn writeFields(json: *std.json.Stringify, fields: anytype) error{WriteFailed}!void {
    inline for (std.meta.fields(@TypeOf(fields))) |field| {
        const value = @field(fields, field.name);
        if (@typeInfo(field.type) != .optional or value != null) {
            try json.objectField(field.name);
            try json.write(value);
        }
    }
}

/// A result's bytes as JSON can carry them.
const Texts = struct {
    fields: struct { stdout: ?[]const u8 = null, stderr: ?[]const u8 = null, content: ?[]const u8 = null, contentBase64: ?[]const u8 = null } = .{},
    /// Where the streams lie that the text doesn't give exactly.
    saved: std.ArrayList([:0]const u8) = .empty,

    fn gather(texts: *Texts, run: *Run) Result.Error!void {
        const result = &run.result;
        if (result.content) |content| {
            const bytes = try content.head(result.arena, content.size);
            if (std.unicode.utf8ValidateSlice(bytes)) {
                texts.fields.content = bytes;
            } else {
                texts.fields.contentBase64 = try std.fmt.allocPrint(result.arena, "{b64}", .{bytes});
            }
        }
        inline for (.{ "stdout", "stderr" }) |name| if (@field(result, name)) |stream| {
            const bytes = try stream.head(result.arena, inline_max);
            const exact = bytes.len == stream.size and std.unicode.utf8ValidateSlice(bytes);
            @field(texts.fields, name) = if (exact) bytes else try Result.text(result.arena, bytes);
            if (bytes.len < stream.size) result.report.truncated = true;
            if (!exact) try texts.save(run, name, stream);
        };
    }

    fn save(texts: *Texts, run: *Run, name: []const u8, stream: Slice) Result.Error!void {
        const result = &run.result;
        // Named by content: an id may be any text and may come twice, and no earlier log may be overwritten.
        const path = try std.fmt.allocPrintSentinel(result.arena, "logs/{s}.{s}", .{ (try stream.hash())["sha256:".len..][0..16], name }, 0);
        var unlimited = run.limits;
        unlimited.workspace_bytes = null; // It has been counted as a spool.
        var saving: Result = .{ .arena = result.arena };
        copy(run.workspace, unlimited, path, stream, &saving) catch |err| {
            saving.settle(err);
            return result.refuse(.workspace_full, "{s} couldn't be saved: {s}", .{ name, saving.report.message.? });
        };
        try texts.saved.append(result.arena, path);
    }

    fn copy(workspace: *Workspace, limits: Limits, path: [:0]const u8, stream: Slice, result: *Result) Result.Error!void {
        var upload: Upload = try .begin(workspace, limits, "logs", path, stream.size, result);
        defer upload.close();
        try upload.copy(stream);
        try upload.commit(null, result);
    }
};

const Artifacts = struct {
    json: *std.json.Stringify,

    pub fn file(artifacts: Artifacts, path: []const u8, content: Slice) Outputs.Error!void {
        const hash = try content.hash();
        try artifacts.json.write(.{ .path = path, .hash = @as([]const u8, &hash), .size = content.size });
    }
};
