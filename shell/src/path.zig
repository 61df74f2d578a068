//! The spelling of workspace paths. This only tidies and refuses early: where a path leads is for the kernel to say,
//! in `Workspace.resolve`.
const std = @import("std");
const sys = @import("sys.zig");
const Result = @import("Result.zig");

/// The path relative to the workspace, without empty or "." segments. The workspace itself is ".".
pub fn normalize(given: []const u8, result: *Result) Result.Error![:0]const u8 {
    if (given.len == 0) return result.refuse(.invalid_request, "the path is empty; \".\" names the workspace", .{});
    if (given.len >= sys.path_max) return result.refuse(.invalid_request, "the path is longer than {d} bytes", .{sys.path_max - 1});
    var inside = given[0] != '/';
    var path: std.ArrayList(u8) = try .initCapacity(result.arena, given.len + 1);
    var segments = std.mem.tokenizeScalar(u8, given, '/');
    while (segments.next()) |segment| {
        if (std.mem.eql(u8, segment, ".")) continue;
        if (std.mem.eql(u8, segment, "..")) {
            return result.refuse(.path_outside_workspace, "a path may not have a \"..\" segment: {s}", .{given});
        }
        if (!inside) {
            inside = std.mem.eql(u8, segment, "workspace");
            if (inside) continue else break;
        }
        if (path.items.len > 0) path.appendAssumeCapacity('/');
        path.appendSliceAssumeCapacity(segment);
    }
    if (!inside) return result.refuse(.path_outside_workspace, "an absolute path must begin with /workspace: {s}", .{given});
    return if (path.items.len == 0) "." else path.toOwnedSliceSentinel(result.arena, 0);
}

/// Whether `path` is `folder` or lies beneath it. Both are in normal form.
pub fn within(folder: []const u8, path: []const u8) bool {
    return std.mem.startsWith(u8, path, folder) and (path.len == folder.len or path[folder.len] == '/');
}

test "paths as people write them" {
    var arena: std.heap.ArenaAllocator = .init(std.testing.allocator);
    defer arena.deinit();
    var result: Result = .{ .arena = arena.allocator() };
    for ([_][2][]const u8{
        .{ "./inputs//a.csv", "inputs/a.csv" },
        .{ "/workspace/inputs/a.csv", "inputs/a.csv" },
        .{ "/workspace", "." },
        .{ "inputs/", "inputs" },
        .{ "workspace/..a", "workspace/..a" },
        .{ "我的 文件.csv", "我的 文件.csv" },
    }) |case| try std.testing.expectEqualStrings(case[1], try normalize(case[0], &result));
    for ([_][]const u8{ "/", "/etc/passwd", "/workspaces/a", "/etc/workspace", "..", "inputs/../a", "/workspace/.." }) |outside| {
        try std.testing.expectError(error.Refused, normalize(outside, &result));
        try std.testing.expectEqualStrings("path_outside_workspace", result.report.reason.?);
    }
}

test "a normal path names what the given one names, inside the workspace" {
    var random: std.Random.DefaultPrng = .init(1);
    const pieces = [_][]const u8{ "/", "/", "//", ".", "..", "workspace", "/workspace/", "outputs", "a", "é", " ", "\\" };
    var accepted: usize = 0;
    for (0..20_000) |_| {
        var memory: [4096]u8 = undefined;
        var fixed: std.heap.FixedBufferAllocator = .init(&memory);
        var result: Result = .{ .arena = fixed.allocator() };
        var given: std.ArrayList(u8) = .empty;
        for (0..1 + random.random().uintLessThan(usize, 8)) |_| {
            try given.appendSlice(result.arena, pieces[random.random().uintLessThan(usize, pieces.len)]);
        }
        const meant = try std.fs.path.resolvePosix(result.arena, &.{ "/workspace", given.items });
        const normal = normalize(given.items, &result) catch {
            const padded = try std.mem.concat(result.arena, u8, &.{ "/", given.items, "/" });
            try std.testing.expect(!within("/workspace", meant) or std.mem.indexOf(u8, padded, "/../") != null);
            continue;
        };
        accepted += 1;
        try std.testing.expect(within("/workspace", meant));
        try std.testing.expectEqualStrings(if (meant.len == "/workspace".len) "." else meant["/workspace/".len..], normal);
        try std.testing.expectEqualStrings(normal, try normalize(normal, &result));
    }
    try std.testing.expect(accepted > 5_000);
}
