//! Feeds mutated envelopes, manifests, profiles and frames to their parsers. A panic is a finding, and so is an answer
//! that breaks a promise. `zig build test` plays a short round; `zig build fuzz -- SECONDS [SEED]` plays a long one.
const std = @import("std");
const capability = @import("capability.zig");
const envelope = @import("envelope.zig");
const frame = @import("frame.zig");
const Manifest = @import("Manifest.zig");
const Message = @import("message.zig").Message;
const Object = @import("Object.zig");
const Profile = @import("Profile.zig");
const Result = @import("Result.zig");
const expect = std.testing.expect;

const manifest_text =
    \\{"allowedOps":["artifact_read","artifact_write","artifact_list","exec_argv","browser_step"],"allowedExecutables":["jq"],"environment":"development",
    \\"sandboxModes":["workspace-write","network-off"],"networkPolicy":"proxy-only","maxRuntimeMs":5000,"maxOutputBytes":4096}
;

const corpus = [_][]const u8{
    manifest_text,
    \\{"id":"a","runId":"r","correlationId":"c","op":"artifact_read","args":{"path":"./inputs//é.csv","maxBytes":10,"offset":2}}
    ,
    \\{"op":"artifact_write","args":{"path":"/workspace/outputs/a","content":"\ud83d\ude00\n","maxBytes":9}}
    ,
    \\{"op":"artifact_write","args":{"path":"outputs/a","contentBase64":"AAEC\nAw=="}}
    ,
    \\{"op":"artifact_write","size":3,"args":{"path":"tmp/a","contentRef":"sha256:00"}}
    ,
    \\{"op":"artifact_list","args":{"path":"inputs/","recursive":true}}
    ,
    \\{"op":"exec_argv","args":{"argv":["jq","."],"cwd":"tmp","stdin":"1","network":false,"tools":["t"],"timeoutMs":1,"maxOutputBytes":0}}
    ,
    \\{"op":"browser_step","args":{"sessionId":"s","flags":["--lang=en"]}}
    ,
    \\{"type":"claim","runId":"r","sandboxModes":["workspace-write","network-off"]}
    ,
    \\{"operations":["artifact_read","artifact_write","artifact_list","exec_argv","browser_step"],"executables":{"jq":{"path":"/jq","execute":["/ld"],"read":["/lib"]}}}
    ,
};

const splinters = [_][]const u8{
    "{",    "}",        "[",          "]",            "\"",         ":",                    ",",    "\\", "\\u0000",       "\\ud800", "null", "true", "-0",      "1e999",
    "0.5",  "../",      "/..",        "//",           "=",          "\xff",                 "\xc3", "\n", "\"id\":\"x\",", "\"\"",    "{}",   "[]",   "[" ** 70, "9007199254740993",
    "\x00", "a" ** 300, "b/" ** 2100, "\xef\xbb\xbf", "\"cmd\":1,", "18446744073709551616",
};

const Fuzzer = struct {
    random: std.Random,
    key: capability.Ed25519.KeyPair,
    memory: std.heap.ArenaAllocator = .init(std.heap.page_allocator),
    /// Kept for the report of a finding.
    input: []const u8 = "",
    operations_accepted: u64 = 0,
    capabilities_accepted: u64 = 0,

    fn init(random: std.Random) !Fuzzer {
        return .{ .random = random, .key = try .generateDeterministic(@splat(7)) };
    }

    fn round(fuzzer: *Fuzzer) !void {
        _ = fuzzer.memory.reset(.retain_capacity);
        errdefer std.debug.print("the input was \"{f}\"\n", .{std.zig.fmtString(fuzzer.input)});
        const text = try fuzzer.mutate(fuzzer.pick(&corpus));
        try fuzzer.checkEnvelope(text);
        try fuzzer.checkManifestAndProfile(text);
        try fuzzer.checkFrames(text);
    }

    fn pick(fuzzer: *Fuzzer, list: []const []const u8) []const u8 {
        return list[fuzzer.random.uintLessThan(usize, list.len)];
    }

    fn mutate(fuzzer: *Fuzzer, original: []const u8) ![]const u8 {
        const random = fuzzer.random;
        const arena = fuzzer.memory.allocator();
        var bytes: std.ArrayList(u8) = .fromOwnedSlice(try arena.dupe(u8, original));
        for (0..random.uintAtMost(usize, 4)) |_| {
            const at = random.uintAtMost(usize, bytes.items.len);
            const cut = if (random.boolean()) 0 else random.uintAtMost(usize, @min(bytes.items.len - at, 12));
            const other = fuzzer.pick(&corpus);
            const from = random.uintLessThan(usize, other.len);
            try bytes.replaceRange(arena, at, cut, switch (random.uintLessThan(u8, 5)) {
                0 => "",
                1 => &.{random.int(u8)},
                2 => other[from..][0..random.uintAtMost(usize, other.len - from)],
                else => fuzzer.pick(&splinters),
            });
        }
        fuzzer.input = bytes.items;
        return bytes.items;
    }

    fn checkEnvelope(fuzzer: *Fuzzer, text: []const u8) !void {
        const arena = fuzzer.memory.allocator();
        var result: Result = .{ .arena = arena };
        const manifest: Manifest = try .parse(manifest_text, &result);
        const object = envelope.open(text, &result) catch return checkRefusal(result);
        try expect(try std.json.validate(arena, std.mem.trimStart(u8, text, "\xef\xbb\xbf")));
        const source = fuzzer.random.enumValue(envelope.Source);
        const operation = envelope.parse(object, source, manifest) catch return checkRefusal(result);
        fuzzer.operations_accepted += 1;
        switch (operation) {
            inline .artifact_read, .artifact_write, .artifact_list => |args| try checkPath(args.path),
            .browser_step => try expect(source == .gateway),
            .exec_argv => |exec| {
                try checkPath(exec.cwd);
                try expect(exec.argv.len > 0 and exec.timeout_ms <= manifest.max_runtime_ms and exec.max_output_bytes <= manifest.max_output_bytes);
                for (exec.argv) |argument| try expect(std.mem.indexOfScalar(u8, argument, 0) == null);
            },
        }
    }

    fn checkManifestAndProfile(fuzzer: *Fuzzer, text: []const u8) !void {
        var result: Result = .{ .arena = fuzzer.memory.allocator() };
        const manifest = Manifest.parse(text, &result) catch return checkRefusal(result);
        _ = manifest.modes(manifest.sandbox_modes, &result) catch try checkRefusal(result);
        const wanted: Manifest = try .parse(manifest_text, &result);
        const profile = Profile.select(try .parse(text, &result), wanted.operations, wanted.executables) catch return checkRefusal(result);
        try expect(profile.programs.count() == 1);
    }

    /// Of a stream with one signed operation in it, however damaged, nothing verifies but that operation.
    fn checkFrames(fuzzer: *Fuzzer, text: []const u8) !void {
        const arena = fuzzer.memory.allocator();
        // Ed25519 is slow enough to starve the parsers.
        const signed = fuzzer.random.uintLessThan(u8, 100) == 0;
        const signature: [64]u8 = if (signed) (try fuzzer.key.sign(try capability.signedBytes(arena, "run", 5, text), null)).toBytes() else @splat(0);
        var reader: std.Io.Reader = .fixed(try fuzzer.mutate(try std.mem.concat(arena, u8, &.{
            &frame.Header.encode(.{ .kind = fuzzer.random.enumValue(frame.Kind), .stream = fuzzer.random.int(u1), .length = 4 }),
            "{  }",
            &frame.Header.encode(.{ .kind = .message, .length = @intCast(text.len) }),
            text,
            &frame.Header.encode(.{ .kind = .operation, .stream = 5, .length = @intCast(signature.len + text.len) }),
            &signature,
            text,
        })));
        while (frame.read(&reader, arena) catch null) |received| {
            var result: Result = .{ .arena = arena };
            if (received.kind == .credit) try expect(received.payload.len == 4);
            if (received.kind == .message) _ = Message.parse(received.payload, &result) catch try checkRefusal(result);
            if (received.kind != .operation or !signed) continue;
            const verified = capability.verify(fuzzer.key.public_key, "run", 4, received, &result) catch {
                try checkRefusal(result);
                continue;
            };
            try expect(received.stream == 5 and std.mem.eql(u8, verified, text));
            fuzzer.capabilities_accepted += 1;
        }
    }
};

/// A refusal is a denial with a reason and a message, and JSON can carry all of it as text.
fn checkRefusal(result: Result) !void {
    const report = result.report;
    try expect(report.status == .denied and report.reason != null and report.message.?.len > 0);
    for ([_]?[]const u8{ report.id, report.op, report.message }) |text| try expect(std.unicode.utf8ValidateSlice(text orelse ""));
}

fn checkPath(path: []const u8) !void {
    if (std.mem.eql(u8, path, ".")) return;
    try expect(path.len < 4096 and std.mem.indexOfScalar(u8, path, 0) == null);
    var segments = std.mem.splitScalar(u8, path, '/');
    while (segments.next()) |segment| try expect(!Object.contains(&.{ "", ".", ".." }, segment));
}

pub fn main() !void {
    const arguments = std.os.argv[1..];
    const seconds = if (arguments.len > 0) try std.fmt.parseInt(u32, std.mem.span(arguments[0]), 10) else 600;
    const seed = if (arguments.len > 1) try std.fmt.parseInt(u64, std.mem.span(arguments[1]), 10) else std.crypto.random.int(u32);
    std.debug.print("seed {d}\n", .{seed});
    var random: std.Random.DefaultPrng = .init(seed);
    var fuzzer: Fuzzer = try .init(random.random());
    var timer: std.time.Timer = try .start();
    var rounds: u64 = 0;
    while (timer.read() / std.time.ns_per_s < seconds) : (rounds += 1) try fuzzer.round();
    std.debug.print("{d} rounds and no finding; {d} operations and {d} capabilities were accepted\n", .{ rounds, fuzzer.operations_accepted, fuzzer.capabilities_accepted });
}

test "a short seeded round finds nothing" {
    var random: std.Random.DefaultPrng = .init(1);
    var fuzzer: Fuzzer = try .init(random.random());
    defer fuzzer.memory.deinit();
    for (0..10_000) |_| try fuzzer.round();
    try expect(fuzzer.operations_accepted > 300 and fuzzer.capabilities_accepted > 0);
}
