//! What the shell enforces of a runner manifest. Its signature and its dates are the gateway's to judge.
const Manifest = @This();
const std = @import("std");
const Object = @import("Object.zig");
const Result = @import("Result.zig");

operations: []const []const u8,
executables: []const []const u8,
sandbox_modes: []const []const u8,
network: Network,
max_runtime_ms: u64,
max_output_bytes: u64,
environment: ?[]const u8,
policy_hash: ?[]const u8,
runner_version: ?[]const u8,

/// From the least reach to the most.
pub const Network = enum {
    off,
    @"proxy-only",
    allowlist,
    full,

    pub fn read(object: Object, name: []const u8) Result.Error!Network {
        const value = object.get(name) orelse return .off;
        // YAML reads an unquoted `off` as false.
        if (value == .bool and !value.bool) return .off;
        const known = if (value == .string) std.meta.stringToEnum(Network, value.string) else null;
        return known orelse object.invalid(name, "must be \"off\", \"proxy-only\", \"allowlist\" or \"full\"", .{});
    }
};

/// From the strictest to the loosest, as is `NetworkMode`.
pub const FileMode = enum {
    @"read-only",
    @"artifact-write",
    @"workspace-write",
    @"danger-full-access",

    /// The folders of the workspace in which a child may write.
    pub fn childFolders(mode: FileMode) []const [:0]const u8 {
        return switch (mode) {
            .@"read-only", .@"artifact-write" => &.{"logs"},
            .@"workspace-write" => &.{ "outputs", "tmp", "logs" },
            .@"danger-full-access" => &.{"."},
        };
    }

    /// The folders in which artifact_write may.
    pub fn artifactFolders(mode: FileMode) []const [:0]const u8 {
        return switch (mode) {
            .@"read-only" => &.{},
            .@"artifact-write" => &.{"outputs"},
            .@"workspace-write", .@"danger-full-access" => mode.childFolders(),
        };
    }
};

pub const NetworkMode = enum { @"network-off", @"network-proxy-only" };

pub const Modes = struct { files: FileMode, network: NetworkMode };

pub fn parse(bytes: []const u8, result: *Result) Result.Error!Manifest {
    const object: Object = try .parse(bytes, result);
    if (object.get("spec") != null) return result.refuse(.invalid_request, "this is a whole resource; give its spec.manifest alone", .{});
    return .{
        .operations = try object.strings("allowedOps"),
        .executables = try object.strings("allowedExecutables"),
        .sandbox_modes = try object.strings("sandboxModes"),
        .network = try .read(object, "networkPolicy"),
        .max_runtime_ms = try object.count("maxRuntimeMs") orelse 300_000,
        .max_output_bytes = try object.count("maxOutputBytes") orelse 1 << 20,
        .environment = try object.string("environment"),
        .policy_hash = try object.string("policyHash"),
        .runner_version = try object.string("runnerVersion"),
    };
}

/// The modes of a run that names `named`. Of a kind that it doesn't name, it gets the strictest listed.
pub fn modes(manifest: Manifest, named: []const []const u8, result: *Result) Result.Error!Modes {
    for (named) |name| {
        if (std.meta.stringToEnum(FileMode, name) == null and std.meta.stringToEnum(NetworkMode, name) == null) {
            return result.refuse(.sandbox_mode_not_allowed, "there is no sandbox mode \"{s}\"", .{name});
        }
    }
    const files = try manifest.choose(FileMode, named, result);
    if (files == .@"danger-full-access" and !std.mem.eql(u8, manifest.environment orelse "", "development")) {
        return result.refuse(.sandbox_mode_not_allowed, "danger-full-access needs a manifest whose environment is development", .{});
    }
    return .{ .files = files, .network = try manifest.choose(NetworkMode, named, result) };
}

fn choose(manifest: Manifest, Kind: type, named: []const []const u8, result: *Result) Result.Error!Kind {
    const all = std.enums.values(Kind);
    const strictest = for (all) |mode| {
        if (Object.contains(manifest.sandbox_modes, @tagName(mode))) break mode;
    } else all[0];
    var chosen: ?Kind = null;
    for (all) |mode| {
        if (!Object.contains(named, @tagName(mode))) continue;
        if (chosen) |other| return result.refuse(.sandbox_mode_not_allowed, "name only one of {t} and {t}", .{ other, mode });
        if (mode != strictest and !Object.contains(manifest.sandbox_modes, @tagName(mode))) {
            return result.refuse(.sandbox_mode_not_allowed, "the manifest's sandboxModes don't list {t}", .{mode});
        }
        chosen = mode;
    }
    return chosen orelse strictest;
}

test "a run gets the strictest listed mode unless it names another that is listed" {
    var arena: std.heap.ArenaAllocator = .init(std.testing.allocator);
    defer arena.deinit();
    var result: Result = .{ .arena = arena.allocator() };
    const manifest = try parse(
        \\{"sandboxModes": ["workspace-write", "artifact-write", "danger-full-access"], "networkPolicy": false}
    , &result);
    try std.testing.expectEqual(.off, manifest.network);
    try std.testing.expectEqual(Modes{ .files = .@"artifact-write", .network = .@"network-off" }, try manifest.modes(&.{}, &result));
    try std.testing.expectEqual(.@"workspace-write", (try manifest.modes(&.{ "workspace-write", "network-off" }, &result)).files);
    for ([_][]const []const u8{
        &.{"read-only"},
        &.{"network-proxy-only"},
        &.{"danger-full-access"},
        &.{"workspace_write"},
        &.{ "workspace-write", "artifact-write" },
    }) |named| try std.testing.expectError(error.Refused, manifest.modes(named, &result));
}
